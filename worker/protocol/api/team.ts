import * as z from "zod";
import { AppError } from "../common/errors.ts";

/** Each role may do everything that the roles before it may. */
export const Role = z.enum(["viewer", "editor", "owner"]);
export type Role = z.infer<typeof Role>;

export const AS_ROLE = { viewer: "a viewer", editor: "an editor", owner: "an owner" };

export const isAtLeast = (role: Role, least: Role) => Role.options.indexOf(role) >= Role.options.indexOf(least);

const REFUSALS = {
  editor: "You are a viewer of this app: you can use it, read and comment. Ask an owner to make you an editor.",
  owner: "Only an owner of this app can do that.",
};

/** Every refusal for lack of a role goes through this function. */
export function requireRole(role: Role, least: Role) {
  if (least !== "viewer" && !isAtLeast(role, least)) throw new AppError("forbidden", REFUSALS[least]);
}

/** A person is a user as their team sees them. */
export const Person = z.object({ id: z.string(), name: z.string() }).meta({ id: "Person" });
export type Person = z.infer<typeof Person>;

/** An author adds the email address for commits, which guests and demo accounts do not have. */
export const Author = Person.extend({ email: z.string().optional() });
export type Author = z.infer<typeof Author>;

/** An actor is the user who makes a request, with their role at that moment. */
export const Actor = Author.extend({ role: Role });
export type Actor = z.infer<typeof Actor>;

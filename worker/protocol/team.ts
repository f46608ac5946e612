import * as z from "zod";
import { AppError } from "./errors.ts";

/** Each may do all that the ones before it may. */
export const Role = z.enum(["viewer", "editor", "owner"]);
export type Role = z.infer<typeof Role>;

export const isAtLeast = (role: Role, least: Role) => Role.options.indexOf(role) >= Role.options.indexOf(least);

const REFUSALS = {
  editor: "You are a viewer of this app: you can use it, read and comment. Ask an owner to make you an editor.",
  owner: "Only an owner of this app can do that.",
};

/** Every refusal of a member goes through here. */
export function requireRole(role: Role, least: Role) {
  if (least !== "viewer" && !isAtLeast(role, least)) throw new AppError("forbidden", REFUSALS[least]);
}

/** Someone as their team sees them. */
export const Person = z.object({ id: z.string(), name: z.string() }).meta({ id: "Person" });
export type Person = z.infer<typeof Person>;

/** As a commit names them too. Guests and demo accounts have no address of their own. */
export const Author = Person.extend({ email: z.string().optional() });
export type Author = z.infer<typeof Author>;

/** Whoever asks for something, with their role at that moment. */
export const Actor = Author.extend({ role: Role });
export type Actor = z.infer<typeof Actor>;

import * as z from "zod";
import { Disabled, NewPassword } from "../../worker/protocol/operator/calls.ts";
import type { Instance } from "./instance.ts";

export async function addUser(instance: Instance, email: string) {
  const { password } = await instance.call(NewPassword, "POST", "/users", { email });
  const how = password ? `The password is ${password}` : "They sign in through the company's provider.";
  console.log(`${email} has an account at ${instance.url}. ${how}`);
}

export async function disableUser(instance: Instance, email: string, successor?: string) {
  const { ownerless } = await instance.call(Disabled, "POST", "/users/disable", { email, successor });
  console.log(
    `${email} is disabled. Their sign-ins, previews and links have ended, as has any API key that they gave a team. Their work is kept.`,
  );
  if (ownerless.length === 0) return;
  const names = ownerless.map((name) => JSON.stringify(name)).join(", ");
  console.log(
    successor
      ? `${successor} now owns ${names}.`
      : `Nobody else owns ${names}. Run this again, with the email of a new owner after theirs.`,
  );
}

export async function enableUser(instance: Instance, email: string) {
  await instance.call(z.unknown(), "POST", "/users/enable", { email });
  console.log(`${email} can sign in.`);
}

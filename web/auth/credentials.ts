import { DEMO_DOMAIN, passwordProblems } from "../../worker/protocol/api/accounts.ts";

/** The time alone could be guessed, so the email address and the password each have a random part. */
export function demoCredentials(now: number, randomHex: (bytes: number) => string) {
  return {
    email: `demo-${now}-${randomHex(4)}@${DEMO_DOMAIN}`,
    password: `Demo${String(now).slice(-6)}-${randomHex(16)}`,
  };
}

export const areFilledIn = (...values: string[]) => values.every((value) => value.trim() !== "");

/** Returns the errors for the two fields. An empty field shows none, but an empty password cannot be submitted. */
export function checkNewPassword(password: string, confirmation: string) {
  const problems = password === "" ? [] : passwordProblems(password);
  const mismatch = confirmation !== "" && confirmation !== password ? ["Passwords do not match"] : [];
  return { problems, mismatch, isValid: password !== "" && problems.length + mismatch.length === 0 };
}

import { randomBytes, randomInt, scryptSync, timingSafeEqual } from "node:crypto";
import * as z from "zod";

// This OWASP setting fits workerd's cap on N * r * p. Each hash records its cost, so the cost can be raised later.
const COST = { N: 16_384, r: 8, p: 5 };
/** A random password needs no key stretching, which would block every other request while it runs. */
const COST_IF_RANDOM = { N: 16, r: 8, p: 1 };
const KEY_BYTES = 32;

const Cost = z.coerce.number<string>();
const StoredHash = z.tuple([z.literal("scrypt"), Cost, Cost, Cost, z.string(), z.string()]);

// Keyboards differ in how they compose accented letters.
const derive = (password: string, salt: string, cost: typeof COST) =>
  scryptSync(password.normalize("NFKC"), salt, KEY_BYTES, cost);

/** It has the letter and the number that every password needs. */
export const randomPassword = () => `r${randomBytes(12).toString("base64url")}${randomInt(10)}`;

export function hashPassword(password: string, { isRandom = false } = {}): string {
  const salt = randomBytes(16).toString("base64url");
  const cost = isRandom ? COST_IF_RANDOM : COST;
  return ["scrypt", cost.N, cost.r, cost.p, salt, derive(password, salt, cost).toString("base64url")].join("$");
}

export function verifyPassword(password: string, storedHash: string | null | undefined): boolean {
  if (!storedHash) {
    // Hashing takes as long as a real check, so timing does not reveal which addresses have an account.
    hashPassword(password);
    return false;
  }
  const [, N, r, p, salt, key] = StoredHash.parse(storedHash.split("$"));
  return timingSafeEqual(derive(password, salt, { N, r, p }), Buffer.from(key, "base64url"));
}

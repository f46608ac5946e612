import { randomBytes, scryptSync, timingSafeEqual } from "node:crypto";
import * as z from "zod";

// OWASP's setting that fits workerd's cap on N * r * p. Each hash names its own, so that it can rise later.
const COST = { N: 16_384, r: 8, p: 5 };
const KEY_BYTES = 32;

const Cost = z.coerce.number<string>();
const StoredHash = z.tuple([z.literal("scrypt"), Cost, Cost, Cost, z.string(), z.string()]);

// Keyboards differ in how they compose accented letters.
const derive = (password: string, salt: string, cost: typeof COST) =>
  scryptSync(password.normalize("NFKC"), salt, KEY_BYTES, cost);

export function hashPassword(password: string): string {
  const salt = randomBytes(16).toString("base64url");
  return ["scrypt", COST.N, COST.r, COST.p, salt, derive(password, salt, COST).toString("base64url")].join("$");
}

export function verifyPassword(password: string, storedHash: string | null | undefined): boolean {
  if (!storedHash) {
    // Takes as long as a real check, so that timing does not tell which addresses have an account.
    hashPassword(password);
    return false;
  }
  const [, N, r, p, salt, key] = StoredHash.parse(storedHash.split("$"));
  return timingSafeEqual(derive(password, salt, { N, r, p }), Buffer.from(key, "base64url"));
}

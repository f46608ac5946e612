import { createHash } from "node:crypto";
import { CompactEncrypt, compactDecrypt } from "jose";
import type * as z from "zod";
import { secretKey } from "../lib/settings.ts";

const key = () => createHash("sha256").update(secretKey("CREDENTIAL_SECRET")).digest();

/** Stores one value in a Durable Object, encrypted under CREDENTIAL_SECRET. */
export class Sealed<Value> {
  constructor(
    private readonly storage: SyncKvStorage,
    private readonly name: string,
    private readonly schema: z.ZodType<Value>,
  ) {}

  /** Returns the encrypted text. Moving that is synchronous, so it can be part of a transaction. */
  get sealed(): string | undefined {
    return this.storage.get<string>(this.name);
  }

  set sealed(text: string | undefined) {
    if (text === undefined) this.storage.delete(this.name);
    else this.storage.put(this.name, text);
  }

  /** A value sealed under an earlier secret reads as absent, so that its user can simply enter it again. */
  async get(): Promise<Value | undefined> {
    const opened = this.sealed && (await compactDecrypt(this.sealed, key()).catch(() => undefined));
    return opened ? this.schema.parse(JSON.parse(new TextDecoder().decode(opened.plaintext))) : undefined;
  }

  seal(value: Value): Promise<string> {
    const plaintext = new TextEncoder().encode(JSON.stringify(value));
    return new CompactEncrypt(plaintext).setProtectedHeader({ alg: "dir", enc: "A256GCM" }).encrypt(key());
  }

  async set(value: Value) {
    this.sealed = await this.seal(value);
  }

  clear() {
    this.sealed = undefined;
  }
}

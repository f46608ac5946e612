import { createHash } from "node:crypto";
import { CompactEncrypt, compactDecrypt } from "jose";
import type * as z from "zod";
import { secretKey } from "./settings.ts";

const key = () => createHash("sha256").update(secretKey("CREDENTIAL_SECRET")).digest();

/** One value in a Durable Object's storage, encrypted under CREDENTIAL_SECRET. */
export class Sealed<Value> {
  constructor(
    private readonly storage: SyncKvStorage,
    private readonly name: string,
    private readonly schema: z.ZodType<Value>,
  ) {}

  /** A value sealed under an earlier secret reads as absent, so that its user can simply enter it again. */
  async get(): Promise<Value | undefined> {
    const sealed = this.storage.get<string>(this.name);
    const opened = sealed && (await compactDecrypt(sealed, key()).catch(() => undefined));
    return opened ? this.schema.parse(JSON.parse(new TextDecoder().decode(opened.plaintext))) : undefined;
  }

  async set(value: Value) {
    const plaintext = new TextEncoder().encode(JSON.stringify(value));
    const sealed = await new CompactEncrypt(plaintext)
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .encrypt(key());
    this.storage.put(this.name, sealed);
  }

  clear() {
    this.storage.delete(this.name);
  }
}

import * as z from "zod";
import { AppError } from "../protocol/errors.ts";
import type { Upstream } from "../protocol/export.ts";
import { accountObject } from "../storage/stubs.ts";
import { Sealed } from "../storage/vault.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { destinationOf, mergedSince } from "./destination.ts";
import { GitHub, nameOnGitHub } from "./github.ts";
import { traceLineage } from "./lineage.ts";

/** It goes only to the GitHub that it belongs to. */
export const gitHubTokenFor = async (userId: string, url: string) =>
  nameOnGitHub({ url }) ? (await accountObject(userId).gitHub())?.token : undefined;

/** The connected token, if it can read the repository. A public one must not fail for a token that cannot. */
export async function importTokenFor(userId: string, url: string): Promise<string | undefined> {
  const [token, name = ""] = [await gitHubTokenFor(userId, url), nameOnGitHub({ url })];
  if (!token) return undefined;
  try {
    return (await new GitHub(token).findRepository(name)) && token;
  } catch (error) {
    if (!(error instanceof AppError) || !["forbidden", "bad_github_token"].includes(error.code)) return token;
    if (await new GitHub(undefined).findRepository(name).catch(() => undefined)) return undefined;
    throw new AppError("import_refused", error.message);
  }
}

/** Where a project's updates come from, and the token that fetches them. */
export class Updates {
  private readonly typedToken;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly history: VersionHistory,
  ) {
    this.typedToken = new Sealed(
      kv,
      "update-token",
      z.object({ url: z.string(), token: z.string(), typedBy: z.string().optional() }),
    );
  }

  upstream(): Upstream | undefined {
    const { url, branch } = this.history.sourceOf(this.history.project()) ?? {};
    const base = url && traceLineage(this.history.upTo())?.base;
    if (!url || !base) return undefined;
    const destination = destinationOf(this.kv, this.history.project()).get();
    const [merged, { arrived }] = [mergedSince(base, destination), destination];
    const exported = [
      // A pull request may have gone into another branch than the one that was imported.
      ...(merged ? [{ ...merged, isMerged: branch !== undefined && destination.merged?.into === branch }] : []),
      ...(arrived && nameOnGitHub({ url }) ? [{ head: arrived.head, base: arrived.base, isMerged: false }] : []),
    ];
    return { url, branch, base, exported };
  }

  async prepare(userId: string, token: string | undefined) {
    const url = this.history.sourceOf(this.history.project())?.url;
    if (!url) throw new AppError("conflict", "This project did not come from a git repository.");
    if (token) await this.typedToken.set({ url, token, typedBy: userId });
  }

  /** A token serves only its own user, at the address that it was typed for. */
  async tokenFor(userId: string, url: string): Promise<string | undefined> {
    const typed = await this.typedToken.get();
    return typed?.url === url && (typed.typedBy ?? userId) === userId ? typed.token : gitHubTokenFor(userId, url);
  }

  forgetToken() {
    this.typedToken.clear();
  }
}

import * as z from "zod";
import type { Upstream } from "../protocol/api/export.ts";
import { AppError } from "../protocol/common/errors.ts";
import { Sealed } from "../storage/vault.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { destinationOf, mergedSince } from "./destination.ts";
import { nameOnGitHub } from "./github.ts";
import { gitHubTokenFor } from "./github-tokens.ts";
import { traceLineage } from "./lineage.ts";

/** Knows where a project's updates come from, and holds the token that fetches them. */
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
    const { url, branch } = this.history.source() ?? {};
    const base = url && traceLineage(this.history.upTo())?.base;
    if (!url || !base) return undefined;
    const destination = destinationOf(this.kv).get();
    const merged = mergedSince(base, destination);
    const { arrived } = destination;
    const exported = [
      // A pull request may have been merged into a branch other than the imported one.
      ...(merged ? [{ ...merged, isMerged: branch !== undefined && destination.merged?.into === branch }] : []),
      ...(arrived && nameOnGitHub({ url }) ? [{ head: arrived.head, base: arrived.base, isMerged: false }] : []),
    ];
    return { url, branch, base, exported };
  }

  async prepare(userId: string, token: string | undefined) {
    const url = this.history.source()?.url;
    if (!url) throw new AppError("conflict", "This project did not come from a git repository.");
    if (token) await this.typedToken.set({ url, token, typedBy: userId });
  }

  /** A typed token is used only for the user who typed it, and only for the URL that it was typed for. */
  async tokenFor(userId: string, url: string): Promise<string | undefined> {
    const typed = await this.typedToken.get();
    return typed?.url === url && (typed.typedBy ?? userId) === userId ? typed.token : gitHubTokenFor(userId, url);
  }

  forgetToken() {
    this.typedToken.clear();
  }
}

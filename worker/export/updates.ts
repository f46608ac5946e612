import * as z from "zod";
import { AppError } from "../protocol/errors.ts";
import type { Upstream } from "../protocol/export.ts";
import { accountObject } from "../storage/stubs.ts";
import { Sealed } from "../storage/vault.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { nameOnGitHub } from "./github.ts";
import { traceLineage } from "./lineage.ts";

/** It goes only to the GitHub that it belongs to. */
export const gitHubTokenFor = async (userId: string, url: string) =>
  nameOnGitHub({ url }) ? (await accountObject(userId).gitHub())?.token : undefined;

/** Where a project's updates come from, and the token that fetches them. */
export class Updates {
  private readonly typedToken;

  constructor(
    kv: SyncKvStorage,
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
    return url && base ? { url, branch, base } : undefined;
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

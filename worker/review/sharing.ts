import { randomBytes } from "node:crypto";
import { and, eq, isNotNull } from "drizzle-orm";
import PQueue from "p-queue";
import * as z from "zod";
import { audit } from "../db/audit-log.ts";
import { db } from "../db/client.ts";
import { previewGrants } from "../db/schema.ts";
import type { HostLink } from "../host/host-link.ts";
import { newPreviewLabel } from "../lib/preview-addresses.ts";
import { isoTime } from "../lib/time.ts";
import { Stored } from "../storage/stored.ts";

/** The host needs to know a revoked address only while a Worker may still have it cached. */
const MAX_ENDED = 100;

const Grant = z.object({ token: z.string(), label: z.string(), replacedAt: z.iso.datetime().optional() });

const newGrant = () => ({ token: randomBytes(24).toString("hex"), label: newPreviewLabel() });

/** Manages a session's one review link. Its row in D1 admits new requests, and the host holds open connections. */
export class Sharing {
  private readonly grant;
  private readonly ended;
  // D1 calls are asynchronous, so two concurrent calls could otherwise leave a link that nobody can revoke.
  private readonly oneAtATime = new PQueue({ concurrency: 1 });

  constructor(
    storage: SyncKvStorage,
    private readonly sessionId: string,
    private readonly link: Pick<HostLink, "send">,
    private readonly keptBack: () => string[],
  ) {
    this.grant = new Stored(storage, "review-grant", Grant.optional());
    this.ended = new Stored(storage, "ended-grants", z.array(z.string()).default([]));
  }

  get token(): string | undefined {
    return this.grant.get()?.token;
  }

  get replacedAt(): string | undefined {
    return this.grant.get()?.replacedAt;
  }

  share(userId: string) {
    return this.oneAtATime.add(async () => {
      if (this.token) return;
      const grant = newGrant();
      await db()
        .insert(previewGrants)
        .values({ sessionId: this.sessionId, label: grant.label, reviewToken: grant.token });
      this.grant.set(grant);
      this.syncHost();
      await this.audit(userId, "made a review link");
    });
  }

  revoke(userId: string) {
    return this.oneAtATime.add(async () => {
      const wasShared = this.token !== undefined;
      await db().delete(previewGrants).where(this.isLink);
      this.grant.set(undefined);
      this.syncHost();
      if (wasShared) await this.audit(userId, "revoked the review link");
    });
  }

  /** Revokes the link and makes another. Returns false if there is no link. */
  replace(): Promise<boolean> {
    return this.oneAtATime.add(async () => {
      if (!this.token) return false;
      const grant = newGrant();
      await db().update(previewGrants).set({ label: grant.label, reviewToken: grant.token }).where(this.isLink);
      this.grant.set({ ...grant, replacedAt: isoTime(Date.now()) });
      this.syncHost();
      return true;
    });
  }

  /** Tells the host that a member's own address is revoked, after its row was deleted. */
  end(label: string) {
    this.ended.set([...this.ended.get(), label].slice(-MAX_ENDED));
    this.syncHost();
  }

  syncHost() {
    this.link.send({
      type: "set_review",
      grant: this.grant.get()?.label ?? null,
      ended: this.ended.get(),
      keptBack: this.keptBack(),
    });
  }

  audit(userId: string, text: string) {
    return audit({ sessionId: this.sessionId }, userId, "share", text);
  }

  private get isLink() {
    return and(eq(previewGrants.sessionId, this.sessionId), isNotNull(previewGrants.reviewToken));
  }
}

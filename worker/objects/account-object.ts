import { DurableObject } from "cloudflare:workers";
import PQueue from "p-queue";
import * as z from "zod";
import { expiryTime, removeAccount } from "../accounts/removal.ts";
import { findUser } from "../accounts/users.ts";
import { appsNeedingAnOwner } from "../apps/members.ts";
import { backUpObject } from "../backup/objects.ts";
import { ChatGptPlan } from "../codex-auth/chatgpt-plan.ts";
import { type Callback, ChatGptSignIn, type SignInStart } from "../codex-auth/chatgpt-sign-in.ts";
import type { Credential } from "../codex-auth/model-access.ts";
import { DAY_MS } from "../lib/time.ts";
import type { Snapshot } from "../migrations/snapshot.ts";
import type { CodexStatus } from "../protocol/api/codex-auth.ts";
import { Sealed } from "../storage/vault.ts";

const GitHubToken = z.object({ token: z.string(), login: z.string() });

/** Holds one user's model credential and GitHub token, and the alarm that removes an idle guest or demo account. */
export class AccountObject extends DurableObject {
  // Operations are queued because storage is atomic only between awaits, and they wait for OpenAI.
  private readonly oneAtATime = new PQueue({ concurrency: 1 });
  private readonly plan = new ChatGptPlan(this.ctx.storage.kv);
  private readonly signIn = new ChatGptSignIn(this.ctx.storage.kv, this.plan);
  private readonly apiKey = new Sealed(this.ctx.storage.kv, "api-key", z.string());
  private readonly gitHubToken = new Sealed(this.ctx.storage.kv, "github", GitHubToken);

  async connection(): Promise<Pick<CodexStatus, "method" | "label">> {
    const account = await this.plan.account();
    if (account) return { method: "chatgpt", label: account.email ?? null };
    const key = await this.apiKey.get();
    return key ? { method: "api_key", label: `…${key.slice(-4)}` } : { method: null, label: null };
  }

  credential(rejected?: string): Promise<Credential | undefined> {
    return this.oneAtATime.add(async (): Promise<Credential | undefined> => {
      const plan = await this.plan.bearer(rejected);
      if (plan) return "denial" in plan ? plan : { payer: "chatgpt", ...plan };
      const key = await this.apiKey.get();
      return key ? { payer: "api_key", bearer: key } : undefined;
    });
  }

  connectApiKey(key: string) {
    return this.oneAtATime.add(() => this.apiKey.set(key));
  }

  gitHub() {
    return this.gitHubToken.get();
  }

  setGitHub(account: z.infer<typeof GitHubToken> | undefined) {
    return this.oneAtATime.add(async () => (account ? this.gitHubToken.set(account) : this.gitHubToken.clear()));
  }

  beginSignIn(start: SignInStart) {
    return this.oneAtATime.add(() => this.signIn.begin(start));
  }

  finishSignIn(callback: Callback) {
    return this.oneAtATime.add(() => this.signIn.finish(callback));
  }

  /** Removes a plan that OpenAI will not let us use, which would otherwise take priority over the user's key. */
  removePlan() {
    return this.oneAtATime.add(() => this.plan.remove());
  }

  /** Returns false if OpenAI did not confirm the revocation. */
  disconnect(): Promise<boolean> {
    return this.oneAtATime.add(() => {
      this.apiKey.clear();
      this.signIn.cancelAttempts();
      return this.plan.remove();
    });
  }

  backUp() {
    return backUpObject(this.ctx, "user", this.ctx.id.name ?? "");
  }

  restore({ values }: Snapshot) {
    for (const [name, value] of values) this.ctx.storage.kv.put(name, value);
  }

  async erase() {
    await this.disconnect();
    await this.ctx.storage.deleteAll();
  }

  async watchExpiry(userId: string) {
    const user = await findUser(userId);
    const expiresAt = user && expiryTime(user);
    if (!expiresAt) return;
    const isDue = expiresAt <= Date.now();
    // The last owner of a team's app is not removed, because nobody is there to choose a successor.
    if (isDue && (await appsNeedingAnOwner(userId)).length === 0) return removeAccount(userId, () => this.erase());
    this.ctx.storage.kv.put("user-id", userId);
    await this.ctx.storage.setAlarm(isDue ? Date.now() + DAY_MS : expiresAt);
  }

  override async alarm() {
    const userId = this.ctx.storage.kv.get<string>("user-id");
    if (userId) await this.watchExpiry(userId);
  }
}

import { setTimeout } from "node:timers/promises";
import { KeptTest } from "../../worker/protocol/api/acceptance-tests.ts";
import { BaseCommit, UpstreamToken } from "../../worker/protocol/api/export.ts";
import { Guidance } from "../../worker/protocol/api/guidance.ts";
import { AppError, ErrorBody } from "../../worker/protocol/common/errors.ts";
import { USER_AGENT } from "../../worker/protocol/host/calls.ts";
import { DEFAULT_PROJECT_SETTINGS, LaunchSettings } from "../../worker/protocol/host/launch.ts";
import { ModelAccess, type ModelAccessRequest } from "../../worker/protocol/host/model-access.ts";
import type { AdoptedSetUp } from "../../worker/protocol/host/set-up.ts";
import { HostsTestUser } from "../../worker/protocol/host/test-users.ts";

/** The delays add up to about half a minute, which outlasts a restart of the Worker. */
const RETRY_DELAYS_MS = [200, 500, 1_000, 2_000, 4_000, 8_000, 15_000];
const REQUEST_TIMEOUT_MS = 120_000;

/** Calls the Worker's HTTP routes for the host that holds a session's lease. Each route is safe to retry. */
export class WorkerApi {
  readonly publicUrl: string;
  private readonly closed: AbortSignal;
  token: string;

  constructor(publicUrl: string, token: string, closed: AbortSignal) {
    this.publicUrl = publicUrl;
    this.token = token;
    this.closed = closed;
  }

  get headers() {
    return { authorization: `Bearer ${this.token}`, "user-agent": USER_AGENT };
  }

  /** The whole body is read here, so that a connection that breaks halfway is retried too. */
  async request(method: string, path: string, body?: string | Uint8Array<ArrayBuffer>): Promise<Buffer> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.send(method, path, body);
      } catch (error) {
        const delay = RETRY_DELAYS_MS[tries];
        if (error instanceof AppError || delay === undefined) throw error;
        await setTimeout(delay, undefined, { signal: this.closed });
      }
    }
  }

  async modelAccess(request: ModelAccessRequest): Promise<ModelAccess> {
    const answer = await this.request("POST", "/model-access", JSON.stringify(request));
    return ModelAccess.parse(JSON.parse(answer.toString()));
  }

  async launchSettings(): Promise<LaunchSettings> {
    // The ready workspace has no session to ask yet.
    if (!this.token) return { ...DEFAULT_PROJECT_SETTINGS, env: {} };
    return LaunchSettings.parse(JSON.parse((await this.request("GET", "/launch-settings")).toString()));
  }

  async upstreamToken(url: string): Promise<string | undefined> {
    return UpstreamToken.parse(JSON.parse((await this.request("POST", "/upstream-token", url)).toString())).token;
  }

  async guidance(): Promise<Guidance> {
    return Guidance.parse(JSON.parse((await this.request("GET", "/guidance")).toString()));
  }

  async testUsers(): Promise<HostsTestUser[]> {
    return HostsTestUser.array().parse(JSON.parse((await this.request("GET", "/test-users")).toString()));
  }

  async tests(): Promise<KeptTest[]> {
    return KeptTest.array().parse(JSON.parse((await this.request("GET", "/tests")).toString()));
  }

  async baseCommit(): Promise<string> {
    return BaseCommit.parse(JSON.parse((await this.request("GET", "/base-commit")).toString())).commit;
  }

  adoptVariables(found: Record<string, string>) {
    return this.request("PUT", "/found-env", JSON.stringify(found));
  }

  adoptSetUp(found: AdoptedSetUp) {
    return this.request("PUT", "/found-set-up", JSON.stringify(found));
  }

  private async send(method: string, path: string, body?: string | Uint8Array<ArrayBuffer>) {
    const response = await fetch(`${this.publicUrl}/api/host${path}`, {
      method,
      body,
      headers: this.headers,
      signal: AbortSignal.any([this.closed, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]),
    });
    const answer = Buffer.from(await response.arrayBuffer());
    if (response.ok) return answer;
    if (response.status >= 500) throw new Error(`The Worker answered ${response.status}`);
    const { code, detail } = ErrorBody.parse(JSON.parse(answer.toString()));
    throw new AppError(code === "session_not_found" ? code : "upstream_failed", detail);
  }
}

declare namespace Cloudflare {
  /** These are the bindings of wrangler.toml. Settings are decoded in settings.ts. */
  interface Env {
    ASSETS: Fetcher;
    DB: D1Database;
    CHECKPOINTS: R2Bucket;
    SESSIONS: DurableObjectNamespace<import("./objects/session-object.ts").SessionObject>;
    ACCOUNTS: DurableObjectNamespace<import("./objects/account-object.ts").AccountObject>;
    APPS: DurableObjectNamespace<import("./objects/app-object.ts").AppObject>;
    ADDRESS_THROTTLE: RateLimit;
    PASSWORD_THROTTLE: RateLimit;
  }
}

declare module "*?raw" {
  const source: string;
  export default source;
}

interface ImportMeta {
  readonly env: { readonly DEV: boolean };
}

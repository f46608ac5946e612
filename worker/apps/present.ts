import { isLocalInstall } from "../lib/settings.ts";
import { isoTime } from "../lib/time.ts";
import type { App } from "../protocol/api/apps.ts";
import { appObject } from "../storage/stubs.ts";
import type { Membership } from "./access.ts";

export async function presentApp({ app: { id, name, createdAt, monthlyTokenCap }, role }: Membership): Promise<App> {
  const { source, base, guidance, keyEnding, testSignInAt, testUsers } = await appObject(id).summary();
  return {
    id,
    name,
    role,
    source,
    ...guidance,
    base: { commit: base.checkpoint.commit, title: base.title },
    api_key: keyEnding ? `…${keyEnding}` : null,
    monthly_token_cap: monthlyTokenCap,
    test_sign_in_at: testSignInAt ? isoTime(testSignInAt) : null,
    test_users: testUsers,
    local_only: isLocalInstall(),
    created_at: isoTime(createdAt),
  };
}

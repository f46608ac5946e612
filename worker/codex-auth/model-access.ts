import { ownersOf } from "../db/access.ts";
import { reserveTurn } from "../db/model-turns.ts";
import type { UserRow } from "../db/schema.ts";
import { beginUsage, hasReachedCap, type TurnRun } from "../db/token-usage.ts";
import { settings } from "../lib/settings.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { AccessDenial, ModelAccess, Payer } from "../protocol/host/model-access.ts";
import { accountObject, appObject } from "../storage/stubs.ts";

export type Credential = { payer: Payer; bearer: string } | { denial: AccessDenial };

/** The operator's key pays for demo users and guests only. */
export const demoKeyFor = (user: UserRow) => (user.userType === "connected" ? undefined : settings().DEMO_API_KEY);

/** Finds who pays for the user's next turn: their plan, then their key, then the app's key, then the operator. */
export async function findCredential(user: UserRow, appId: string | null, rejected?: string): Promise<Credential> {
  const own = await accountObject(user.id).credential(rejected);
  if (own) return own;
  const appKey = appId && (await appObject(appId).apiKey());
  const demoKey = demoKeyFor(user);
  if (appKey) return { payer: "app_key", bearer: appKey };
  return demoKey ? { payer: "demo_key", bearer: demoKey } : { denial: "no_credential" };
}

export async function grantModelAccess(
  user: UserRow,
  appId: string | null,
  run: TurnRun,
  rejected?: string,
): Promise<ModelAccess> {
  const credential = await findCredential(user, appId, rejected);
  if ("denial" in credential) return { granted: false, reason: credential.denial };
  const { payer, bearer } = credential;
  if (appId && payer === "app_key" && (await hasReachedCap(appId))) {
    const owners = (await ownersOf(appId)).map(({ name, email = name }) =>
      name === email ? name : `${name} (${email})`,
    );
    const detail = `The cap is set by ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(owners)}.`;
    return { granted: false, reason: "app_budget", detail };
  }
  const denial = await reserveTurn(user, run.turnId, payer);
  if (denial) return { granted: false, reason: denial };
  if (appId) await beginUsage(run, { appId, userId: user.id, payer });
  const { MODEL_BASE_URL: baseUrl, CODEX_MODEL, DEMO_MODEL } = settings();
  return { granted: true, payer, bearer, baseUrl, model: (payer === "demo_key" && DEMO_MODEL) || CODEX_MODEL };
}

/** Only a 401 proves a key bad: a restricted key may not list models, and a local server may have no list. */
export async function checkKey(bearer: string) {
  const response = await fetch(`${settings().MODEL_BASE_URL}/models`, {
    headers: { authorization: `Bearer ${bearer}` },
    signal: AbortSignal.timeout(10_000),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (response?.status === 401)
    throw new AppError("bad_api_key", "OpenAI did not accept this key. Check that you copied all of it.");
  if (!response || response.status >= 500) {
    const detail = "The key could not be checked, because OpenAI is not answering. It was not saved; try again.";
    throw new AppError("upstream_failed", detail);
  }
}

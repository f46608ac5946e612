import type { Session } from "../../worker/protocol/api/sessions.ts";
import { registerDemoAccount } from "../auth/auth-actions.ts";
import { codexApi } from "../lib/api/codex.ts";
import { demosApi } from "../lib/api/demos.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { hasCode } from "../lib/api-error.ts";
import { clearAuthError, identity } from "../lib/identity.ts";
import { createDemoSession, DEMO_ID, tryToStartServer } from "../sessions/demo-session.ts";

export const DEMO_STEPS = ["Preparing demo environment", "Loading AirBnB demo project", "Starting live preview"];

const UNVERIFIED =
  "We could not verify your Codex connection. Connect Codex from the dashboard before starting a demo session.";

type DemoOutcome =
  | { kind: "ready"; sessionId: string }
  | { kind: "has_one"; session: Session }
  | { kind: "needs_codex"; message?: string };

interface DemoOptions {
  withoutModel: boolean;
  scenario: string | null;
  /** This is false while the visitor may still prefer the demo that they already have. */
  wantsNew: boolean;
  onStep(index: number): void;
}

async function checkCodex(): Promise<DemoOutcome | null> {
  try {
    return (await codexApi.status()).connected ? null : { kind: "needs_codex" };
  } catch (error) {
    if (hasCode(error, "invalid_token")) throw error;
    return { kind: "needs_codex", message: UNVERIFIED };
  }
}

async function findEarlierDemo() {
  const sessions = await sessionsApi.list().catch(() => []);
  return sessions.find(({ demo_id }) => demo_id === DEMO_ID);
}

export async function setUpDemo({ withoutModel, scenario, wantsNew, onStep }: DemoOptions): Promise<DemoOutcome> {
  const session = identity.token && !wantsNew && !scenario ? await findEarlierDemo() : undefined;
  if (session) return { kind: "has_one", session };
  if (!identity.token) {
    // If registering fails, the session is created anonymously.
    await registerDemoAccount().catch(clearAuthError);
  } else if (identity.user?.user_type !== "demo" && !withoutModel) {
    const detour = await checkCodex();
    if (detour) return detour;
  }

  onStep(1);
  const sessionId = await createDemoSession();

  onStep(2);
  // This is not awaited, because the workspace shows the server's progress.
  void tryToStartServer(sessionId);
  if (scenario) {
    // A failure is only logged, because the workspace still suggests the scenario.
    await demosApi.applyScenario(DEMO_ID, scenario, sessionId).catch((error) => console.warn(error));
  }
  return { kind: "ready", sessionId };
}

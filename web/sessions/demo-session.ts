import { demosApi } from "../lib/api/demos.ts";
import { serversApi } from "../lib/api/servers.ts";
import { identity } from "../lib/identity.ts";

export const DEMO_ID = "airbnb-clone";

export async function createDemoSession(): Promise<string> {
  const create = identity.token ? demosApi.createSession : demosApi.createAnonymousSession;
  return (await create(DEMO_ID)).session_id;
}

/** A failure is only logged, because the workspace shows it with a way to try again. */
export async function tryToStartServer(sessionId: string) {
  await serversApi.act("start", sessionId).catch((error) => console.warn("The preview did not start.", error));
}

import { parseResponse } from "hono/client";
import { api, byId } from "../http.ts";

const demo = api.demos[":id"];

export const demosApi = {
  available: () => parseResponse(api.demos.available.$get()),
  health: () => parseResponse(api.demos.health.$get()),
  createSession: (demo_id: string) => parseResponse(api.demos["create-session"].$post({ json: { demo_id } })),
  createAnonymousSession: (demo_id: string) =>
    parseResponse(api.demos["create-session-anon"].$post({ json: { demo_id } })),
  scenarios: (demoId: string) => parseResponse(demo.scenarios.$get(byId(demoId))),
  quickStart: (demoId: string) => parseResponse(demo["quick-start"].$get(byId(demoId))),
  applyScenario: (demoId: string, scenario_name: string, session_id: string) =>
    parseResponse(demo["apply-scenario"].$post({ ...byId(demoId), json: { scenario_name, session_id } })),
};

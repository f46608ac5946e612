import { Health } from "../../../worker/protocol/api/preview.ts";
import { AppliedScenario, Demo, DemoSession, QuickStart, Scenario } from "../../../worker/protocol/api/sessions.ts";
import { request } from "../http.ts";

export const demosApi = {
  available: () => request("GET", "/api/demos/available", Demo.array()),
  health: () => request("GET", "/api/demos/health", Health),
  createSession: (demo_id: string) => request("POST", "/api/demos/create-session", DemoSession, { body: { demo_id } }),
  createAnonymousSession: (demo_id: string) =>
    request("POST", "/api/demos/create-session-anon", DemoSession, { body: { demo_id } }),
  scenarios: (demoId: string) => request("GET", `/api/demos/${demoId}/scenarios`, Scenario.array()),
  quickStart: (demoId: string) => request("GET", `/api/demos/${demoId}/quick-start`, QuickStart),
  applyScenario: (demoId: string, scenario_name: string, session_id: string) =>
    request("POST", `/api/demos/${demoId}/apply-scenario`, AppliedScenario, { body: { scenario_name, session_id } }),
};

import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { requireDemo } from "../accounts/admission.ts";
import { accessOf, actorOf } from "../db/access.ts";
import { sessionNotFound } from "../db/sessions.ts";
import { health } from "../host/client.ts";
import { cookieGuest, needsToken, signInNewGuest } from "../http/guards.ts";
import { type AppContext, accepts, answers, createRouter, jsonBody } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { QUICK_START, SCENARIOS } from "../protocol/api/demos.ts";
import { Health } from "../protocol/api/preview.ts";
import {
  AppliedScenario,
  ApplyScenarioRequest,
  Demo,
  DemoSession,
  DemoSessionRequest,
  QuickStart,
  Scenario,
} from "../protocol/api/sessions.ts";
import { AppError } from "../protocol/common/errors.ts";
import { createSession } from "../sessions/lifecycle.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Demos"];

const DEMO = {
  id: "airbnb-clone",
  demo_id: "airbnb-clone",
  name: "Airbnb clone demo",
  description: "A holiday rental site with search, listings, bookings and a wishlist.",
} as const;

const ofHealth = {
  method: "get",
  summary: "Whether the sandbox host answers",
  tags,
  responses: answers(Health),
} as const;
const demoParams = z.object({ id: z.string().describe("The demo's id") });

function requireKnownDemo(id: string) {
  if (id !== DEMO.id) throw new AppError("not_found", `demo_id: There is no such demo. Try ${DEMO.id}.`);
}

async function createDemoSession(c: AppContext, userId: string) {
  await throttleAddress(c, "session");
  const details = { userId, title: DEMO.name, description: DEMO.description, demoId: DEMO.id };
  return { session_id: (await createSession(details, DEMO.id)).id };
}

export const demoRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/demos/available",
      summary: "The demo projects",
      tags,
      responses: answers(z.array(Demo)),
    }),
    (c) => c.json([DEMO], 200),
  )
  .openapi(createRoute({ ...ofHealth, path: "/api/health" }), async (c) => c.json(await health(), 200))
  .openapi(createRoute({ ...ofHealth, path: "/api/demos/health" }), async (c) => c.json(await health(), 200))
  .openapi(
    createRoute({
      method: "post",
      path: "/api/demos/create-session",
      summary: "Create a session from a demo, and start its server",
      tags,
      ...needsToken,
      request: { body: jsonBody(DemoSessionRequest) },
      responses: answers(DemoSession),
    }),
    async (c) => {
      requireKnownDemo(c.req.valid("json").demo_id);
      return c.json(await createDemoSession(c, c.var.caller.user.id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/demos/create-session-anon",
      summary: "The same as a guest, whom a cookie names from then on",
      tags,
      request: { body: jsonBody(DemoSessionRequest) },
      responses: answers(DemoSession),
    }),
    async (c) => {
      requireKnownDemo(c.req.valid("json").demo_id);
      requireDemo();
      const guest = (await cookieGuest(c)) ?? (await signInNewGuest(c));
      return c.json(await createDemoSession(c, guest.id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/demos/{id}/scenarios",
      summary: "Prepared changes, which need no model",
      tags,
      request: { params: demoParams },
      responses: answers(z.array(Scenario)),
    }),
    (c) => {
      requireKnownDemo(c.req.valid("param").id);
      return c.json([...SCENARIOS], 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/demos/{id}/quick-start",
      summary: "The guide that the chat shows first",
      tags,
      request: { params: demoParams },
      responses: answers(QuickStart),
    }),
    (c) => {
      requireKnownDemo(c.req.valid("param").id);
      return c.json(QUICK_START, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/demos/{id}/apply-scenario",
      summary: "Queue a prepared change, by default in your newest session of this demo",
      tags,
      ...needsToken,
      request: { params: demoParams, body: jsonBody(ApplyScenarioRequest) },
      responses: accepts(AppliedScenario),
    }),
    async (c) => {
      const { id: demoId } = c.req.valid("param");
      const { scenario_name: name, session_id: wantedId } = c.req.valid("json");
      requireKnownDemo(demoId);
      const scenario = SCENARIOS.find((candidate) => candidate.name === name);
      if (!scenario) {
        const names = SCENARIOS.map((known) => known.name).join(", ");
        throw new AppError("not_found", `scenario_name: There is no such scenario. Choose from ${names}.`);
      }
      const { user } = c.var.caller;
      const [access] = (await accessOf(user.id))
        .filter(
          ({ session }) =>
            session.demoId === demoId && (wantedId ? session.id === wantedId : session.userId === user.id),
        )
        .sort((a, b) => b.session.createdAt - a.session.createdAt);
      if (!access) throw sessionNotFound();
      const { session, role } = access;
      const intent = { type: "scenario", name } as const;
      const message = await facetOf(session.id, "chat").send(actorOf(user, role), {
        role: "user",
        content: scenario.prompt,
        intent,
      });
      return c.json({ success: true, session_id: session.id, message }, 202);
    },
  );

import { env } from "cloudflare:workers";
import { jwtVerify } from "jose";
import { SIGNATURE_AUDIENCE, SIGNATURE_HEADER } from "../../../worker/protocol/host/calls.ts";
import { NO_FACTS } from "../../../worker/protocol/host/exports.ts";
import { CONTROL_ANSWERS } from "../../support/host-answers.ts";

/** What the Worker can reach with fetch. The real host cannot run in workerd, so test/host and test/e2e cover it. */
export const outside = {
  services: {},
  hostRoutes: {},
  hostCalls: [],
  jobs: {},
  jobsRun: [],
  preview: (_request: Request) => new Response(),
};

async function host(request: Request) {
  const key = new TextEncoder().encode(env.HOST_SECRET);
  const { payload } = await jwtVerify(request.headers.get(SIGNATURE_HEADER), key, { audience: SIGNATURE_AUDIENCE });
  outside.hostCalls.push(payload);
  if (payload.path in outside.hostRoutes) return outside.hostRoutes[payload.path](payload.input);
  return payload.target === "preview" ? outside.preview(request) : Response.json(CONTROL_ANSWERS[payload.path] ?? {});
}

function model(request: Request) {
  const isKnown = request.headers.get("authorization")?.startsWith("Bearer sk-good");
  return Response.json({ data: [] }, { status: isKnown ? 200 : 401 });
}

const gitHub = () => Response.json({ message: "Bad credentials" }, { status: 401 });

export function resetOutside() {
  outside.hostCalls = [];
  outside.hostRoutes = {};
  outside.jobsRun = [];
  outside.jobs = {
    store_data: () => ({}),
    facts: () => NO_FACTS,
    stage: ({ base, head }) => ({ base, from: base, to: head }),
    build: () => ({ status: "failed", error: "The build failed." }),
  };
  outside.services = { "host.test": host, "model.test": model, "api.github.test": gitHub };
}

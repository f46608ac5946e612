import * as z from "zod";
import { findCredential } from "../codex-auth/model-access.ts";
import { limitStatus } from "../db/model-turns.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { type AppContext, answers, createRouter } from "../http/router.ts";
import { PullDraft, PullRequest } from "../protocol/api/pull-request.ts";
import { facetOf } from "../storage/stubs.ts";

const common = { tags: ["Export"], ...needsRole("editor"), request: { params: sessionParams } };
const ofPull = { ...common, responses: answers(z.object({ pull_request: PullRequest.nullable() })) };
const PATH = "/api/sessions/{id}/pull-request";

async function hasCodex(c: AppContext) {
  const { user } = c.var.caller;
  const [credential, { remaining }] = await Promise.all([findCredential(user, c.var.session.appId), limitStatus(user)]);
  return "bearer" in credential && remaining !== 0;
}

export const pullRequestRoutes = createRouter();

for (const [method, summary] of [
  ["get", "What an export would send"],
  ["post", "The same, and Codex drafts the prose if it has a credential. That is one turn for each version"],
] as const) {
  pullRequestRoutes.openapi(
    { ...common, method, path: `${PATH}/draft`, summary, responses: answers(PullDraft) },
    async (c) =>
      c.json(
        await facetOf(c.var.session.id, "exports").draft(c.var.actor, method === "post" && (await hasCodex(c))),
        200,
      ),
  );
}

for (const [method, path, purpose, summary] of [
  ["get", PATH, "watch", "The last pull request, with its checks and comments. GitHub is asked at most every 20 s"],
  ["post", `${PATH}/refresh`, "now", "The same, and GitHub is asked now"],
] as const) {
  pullRequestRoutes.openapi({ ...ofPull, method, path, summary }, async (c) =>
    c.json({ pull_request: await facetOf(c.var.session.id, "exports").watchPull(c.var.actor.id, purpose) }, 200),
  );
}

pullRequestRoutes.openapi(
  {
    ...ofPull,
    method: "post",
    path: `${PATH}/items/{item_id}/address`,
    summary: "Have Codex address a comment or a failed check. Nothing is sent to GitHub",
    request: { params: sessionParams.extend({ item_id: z.string() }) },
  },
  async (c) => {
    const { id, item_id } = c.req.valid("param");
    return c.json({ pull_request: await facetOf(id, "exports").addressPullItem(c.var.actor, item_id) }, 200);
  },
);

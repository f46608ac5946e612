import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { findCredential } from "../codex-auth/model-access.ts";
import { limitStatus } from "../db/model-turns.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { type AppContext, accepts, answers, createRouter, jsonBody } from "../http/router.ts";
import { Message } from "../protocol/api/messages.ts";
import { Choice, PullDraft, PullRequest } from "../protocol/api/pull-request.ts";
import { facetOf } from "../storage/stubs.ts";

const common = { tags: ["Export"], ...needsRole("editor"), request: { params: sessionParams } };
const ofPull = { ...common, responses: answers(z.object({ pull_request: PullRequest.nullable() })) };
const PATH = "/api/sessions/{id}/pull-request";
const ofDraft = { ...common, path: `${PATH}/draft` as const, responses: answers(PullDraft) };

async function hasCodex(c: AppContext) {
  const { user } = c.var.caller;
  const [credential, { remaining }] = await Promise.all([findCredential(user, c.var.session.appId), limitStatus(user)]);
  return "bearer" in credential && remaining !== 0;
}

const draft = (c: AppContext, asksCodex: boolean, choice?: number[]) =>
  facetOf(c.var.session.id, "exports").draft(c.var.actor, asksCodex, choice);

const watch = async (c: AppContext, purpose: "watch" | "now") => ({
  pull_request: await facetOf(c.var.session.id, "exports").watchPull(c.var.actor.id, purpose),
});

export const pullRequestRoutes = createRouter()
  .openapi(createRoute({ ...ofDraft, method: "get", summary: "What an export would send" }), async (c) =>
    c.json(await draft(c, false), 200),
  )
  .openapi(
    createRoute({
      ...ofDraft,
      method: "post",
      summary:
        "The same, and Codex drafts the prose if it has a credential. That is one turn for each version and choice",
    }),
    async (c) => c.json(await draft(c, await hasCodex(c)), 200),
  )
  .openapi(
    createRoute({
      ...ofDraft,
      method: "put",
      summary: "Choose which changes go. The choice lasts until the pull request is merged",
      request: { params: sessionParams, body: jsonBody(Choice) },
    }),
    async (c) => c.json(await draft(c, false, c.req.valid("json").changes), 200),
  )
  .openapi(
    createRoute({
      ...common,
      method: "post",
      path: `${PATH}/specs`,
      summary: "Add the chosen changes' acceptance tests as Playwright specs, in one turn for each change",
      responses: accepts(z.object({ messages: z.array(Message) })),
    }),
    async (c) => c.json({ messages: await facetOf(c.var.session.id, "exports").requestSpecs(c.var.actor) }, 202),
  )
  .openapi(
    createRoute({
      ...ofPull,
      method: "get",
      path: PATH,
      summary: "The last pull request, with its checks and comments. GitHub is asked at most every 20 s",
    }),
    async (c) => c.json(await watch(c, "watch"), 200),
  )
  .openapi(
    createRoute({ ...ofPull, method: "post", path: `${PATH}/refresh`, summary: "The same, and GitHub is asked now" }),
    async (c) => c.json(await watch(c, "now"), 200),
  )
  .openapi(
    createRoute({
      ...ofPull,
      method: "post",
      path: `${PATH}/items/{item_id}/address`,
      summary: "Have Codex address a comment or a failed check. Nothing is sent to GitHub",
      request: { params: sessionParams.extend({ item_id: z.string() }) },
    }),
    async (c) => {
      const { id, item_id } = c.req.valid("param");
      return c.json({ pull_request: await facetOf(id, "exports").addressPullItem(c.var.actor, item_id) }, 200);
    },
  );

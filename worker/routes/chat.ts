import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { needsRole, sessionParams } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { FormAnswer } from "../protocol/api/asks.ts";
import {
  Message,
  MessageRange,
  PreviewLocationQuery,
  SendMessageRequest,
  TurnState,
} from "../protocol/api/messages.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Chat"];

const turnParams = sessionParams.extend({ turn_id: z.string() });
const StopQuery = z.object({
  turn_id: z.string().optional().describe("Nothing is stopped if another turn runs by now"),
});

export const chatRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/sessions/{id}/messages",
      summary: "A session's messages, in order",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams, query: MessageRange },
      responses: answers(z.array(Message)),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "chat").messages(c.req.valid("query")), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/messages",
      summary: "Store a message and queue its turn, as the chat socket does",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams, body: jsonBody(SendMessageRequest) },
      responses: answers(Message),
    }),
    async (c) => {
      const { requestId, ...message } = c.req.valid("json");
      return c.json(await facetOf(c.var.session.id, "chat").send(c.var.actor, message, requestId), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/messages/{message_id}/answer",
      summary:
        "Fill in or decline a form that Codex asked for. Granting it takes an owner, and restarts the server. A second answer is a 409",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams.extend({ message_id: z.string() }), body: jsonBody(FormAnswer) },
      responses: answers(Message),
    }),
    async (c) =>
      c.json(
        await facetOf(c.var.session.id, "chat").answerForm(
          c.var.actor,
          c.req.valid("param").message_id,
          c.req.valid("json"),
        ),
        200,
      ),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/turns/{turn_id}/retry",
      summary: "Run a kept or failed request again. A second call for the same turn does nothing",
      tags,
      ...needsRole("editor"),
      request: { params: turnParams, query: PreviewLocationQuery.omit({ viewport: true }) },
      responses: answers(TurnState),
    }),
    async (c) => {
      const { turn_id } = c.req.valid("param");
      return c.json(await facetOf(c.var.session.id, "chat").retryTurn(c.var.actor, turn_id, c.req.valid("query")), 200);
    },
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/api/sessions/{id}/turns/{turn_id}",
      summary: "Withdraw a request that is still waiting",
      tags,
      ...needsRole("editor"),
      request: { params: turnParams },
      responses: answers(TurnState),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "chat").withdrawTurn(c.req.valid("param").turn_id), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/stop",
      summary: "Stop the running turn and take back its edits",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams, query: StopQuery },
      responses: answers(TurnState),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "chat").stopTurn(c.req.valid("query").turn_id), 200),
  );

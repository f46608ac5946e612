import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { presentSession } from "../db/sessions.ts";
import { needsRole, sessionParams, versionParams } from "../http/guards.ts";
import { accepts, answers, createRouter, refusals } from "../http/router.ts";
import { throttleAddress } from "../http/throttle.ts";
import { waitForTurn } from "../http/wait-for-turn.ts";
import { PreviewLocationQuery } from "../protocol/api/messages.ts";
import { Session, Version, VersionAction, type VersionVerb } from "../protocol/api/sessions.ts";
import { AppError } from "../protocol/common/errors.ts";
import { forkSession } from "../sessions/lifecycle.ts";
import { pictureResponse } from "../sessions/pictures.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Versions"];

const actionRoute = <Verb extends VersionVerb>(verb: Verb, summary: string) =>
  createRouter().openapi(
    createRoute({
      method: "post",
      path: `/api/sessions/{id}/versions/{v}/${verb}`,
      summary,
      tags,
      ...needsRole("editor"),
      request: { params: versionParams, query: PreviewLocationQuery },
      responses: { ...answers(VersionAction), ...accepts(VersionAction) },
    }),
    async (c) => {
      const { id } = c.var.session;
      const { v } = c.req.valid("param");
      const { message, turnId } = await facetOf(id, "versions").actOnVersion(
        c.var.actor,
        verb,
        v,
        c.req.valid("query"),
      );
      if (!(await waitForTurn(id, turnId))) return c.json({ message }, 202);
      const later = await facetOf(id, "chat").messages({ after: message.seq });
      const reply = later.find(({ result }) => result?.message_id === message.id);
      if (reply?.result?.kind === "question") throw new AppError("conflict", reply.content);
      return c.json({ message, reply }, 200);
    },
  );

export const versionRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/sessions/{id}/versions",
      summary: "Every stored version of the app, oldest first",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams },
      responses: answers(z.array(Version)),
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "versions").list(), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/api/sessions/{id}/versions/{v}/pictures/{picture_id}",
      summary: "A picture that the version's reply names in `result.pictures`",
      tags,
      ...needsRole("viewer"),
      request: { params: versionParams.extend({ picture_id: z.string() }) },
      responses: { 200: { description: "A WebP image" }, ...refusals },
    }),
    (c) => {
      const { v, picture_id } = c.req.valid("param");
      return pictureResponse(c.var.session.id, v, picture_id);
    },
  )
  .route("/", actionRoute("restore", "Go back to a version, as a new version"))
  .route(
    "/",
    actionRoute(
      "undo",
      "Take out one change and keep the later ones, as a new version. A conflict is a 409 and changes nothing",
    ),
  )
  .route(
    "/",
    actionRoute(
      "check",
      "Check the current change again, which replaces its verdict. Any other version or a running turn is a 409",
    ),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/versions/{v}/fork",
      summary: "Copy a version into a new session of the same app",
      tags,
      ...needsRole("editor"),
      request: { params: versionParams },
      responses: answers(Session),
    }),
    async (c) => {
      await throttleAddress(c, "session");
      const { session, actor } = c.var;
      return c.json(presentSession(await forkSession(session, c.req.valid("param").v, actor), actor.role), 200);
    },
  );

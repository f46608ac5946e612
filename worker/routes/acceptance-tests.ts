import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { needsRole, sessionParams } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { KeptTest, RecordTestRequest } from "../protocol/api/acceptance-tests.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Tests"];
const responses = answers(z.array(KeptTest));

export const acceptanceTestRoutes = createRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/api/sessions/{id}/tests",
      summary: "The acceptance tests that later changes must pass, oldest first",
      tags,
      ...needsRole("viewer"),
      request: { params: sessionParams },
      responses,
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "versions").tests(), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/api/sessions/{id}/tests",
      summary: "Run a test on a copy of the app, and keep it. One that does not pass, or a running turn, is a 409",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams, body: jsonBody(RecordTestRequest) },
      responses,
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "versions").recordTest(c.var.actor, c.req.valid("json")), 200),
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/api/sessions/{id}/tests/{test_id}",
      summary: "Remove a test from the session, and from its app",
      tags,
      ...needsRole("editor"),
      request: { params: sessionParams.extend({ test_id: z.string() }) },
      responses,
    }),
    async (c) => c.json(await facetOf(c.var.session.id, "versions").removeTest(c.req.valid("param").test_id), 200),
  );

import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import type { UserRow } from "../db/schema.ts";
import { GitHub, gitHubSite } from "../export/github.ts";
import { needsToken } from "../http/guards.ts";
import { answers, createRouter, jsonBody } from "../http/router.ts";
import { ConnectGitHub, GitHubAccount, GitHubRepositories } from "../protocol/api/export.ts";
import { AppError } from "../protocol/common/errors.ts";
import { accountObject } from "../storage/stubs.ts";

const route = {
  path: "/api/github/token" as const,
  tags: ["Export"],
  ...needsToken,
  responses: answers(GitHubAccount),
};

function requireFullAccount({ userType }: UserRow) {
  if (userType === "connected") return;
  throw new AppError("forbidden", 'Export to GitHub needs a full account. Choose "Keep this work" to make one.');
}

const describe = async ({ id, userType }: UserRow): Promise<GitHubAccount> => ({
  available: userType === "connected",
  login: (await accountObject(id).gitHub())?.login ?? null,
  site: gitHubSite(),
});

export async function requireGitHubToken(user: UserRow): Promise<string> {
  requireFullAccount(user);
  const account = await accountObject(user.id).gitHub();
  if (!account) throw new AppError("conflict", "Connect a GitHub token first.");
  return account.token;
}

export const gitHubAccountRoutes = createRouter()
  .openapi(createRoute({ ...route, method: "get", summary: "Whose GitHub token is connected" }), async (c) =>
    c.json(await describe(c.var.caller.user), 200),
  )
  .openapi(
    createRoute({
      ...route,
      method: "put",
      summary: "Connect a GitHub token",
      request: { body: jsonBody(ConnectGitHub) },
    }),
    async (c) => {
      const { user } = c.var.caller;
      requireFullAccount(user);
      const { token } = c.req.valid("json");
      const { login } = await new GitHub(token).user();
      await accountObject(user.id).setGitHub({ token, login });
      return c.json(await describe(user), 200);
    },
  )
  .openapi(createRoute({ ...route, method: "delete", summary: "Remove the GitHub token" }), async (c) => {
    await accountObject(c.var.caller.user.id).setGitHub(undefined);
    return c.json(await describe(c.var.caller.user), 200);
  })
  .openapi(
    createRoute({
      ...route,
      method: "get",
      path: "/api/github/repositories",
      summary: "The repositories that the connected token can see, the last pushed to first",
      request: { query: z.object({ page: z.coerce.number().int().min(1).default(1) }) },
      responses: answers(GitHubRepositories),
    }),
    async (c) => {
      const github = new GitHub(await requireGitHubToken(c.var.caller.user));
      return c.json(await github.repositories(c.req.valid("query").page), 200);
    },
  );

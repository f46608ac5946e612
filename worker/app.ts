import { bodyLimit } from "hono/body-limit";
import { version } from "../package.json";
import { accountRoutes } from "./accounts/routes.ts";
import { chatGptRoutes } from "./codex-auth/chatgpt-routes.ts";
import { codexAuthRoutes } from "./codex-auth/routes.ts";
import { demoRoutes } from "./demos/routes.ts";
import { devServerRoutes } from "./dev-servers/routes.ts";
import { hostRoutes } from "./host/routes.ts";
import { errorResponse } from "./http/errors.ts";
import { servePage } from "./http/pages.ts";
import { createRouter } from "./http/router.ts";
import { previewRoutes } from "./preview/routes.ts";
import { projectRoutes } from "./projects/routes.ts";
import { AppError } from "./protocol/errors.ts";
import { MAX_JSON_BYTES, MAX_MESSAGE_CHARS } from "./protocol/limits.ts";
import { quotaRoutes } from "./quota/routes.ts";
import { chatRoutes } from "./sessions/chat-routes.ts";
import { sessionRoutes } from "./sessions/routes.ts";
import { socketRoutes } from "./sessions/socket-routes.ts";

export const app = createRouter();

app.onError(errorResponse);

// These come before the limit on JSON, as they take larger bodies.
app.route("/", hostRoutes);

app.use(
  "/api/*",
  bodyLimit({
    maxSize: MAX_JSON_BYTES,
    onError: () => {
      const limits = `${MAX_JSON_BYTES / 1024} KB, and a message's content ${MAX_MESSAGE_CHARS} characters`;
      throw new AppError("too_large", `The request body is too large: it can have at most ${limits}.`);
    },
  }),
);

for (const routes of [
  accountRoutes,
  quotaRoutes,
  demoRoutes,
  sessionRoutes,
  chatRoutes,
  devServerRoutes,
  projectRoutes,
  codexAuthRoutes,
  chatGptRoutes,
  previewRoutes,
  socketRoutes,
]) {
  app.route("/", routes);
}

app.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
app.doc31("/openapi.json", { openapi: "3.1.0", info: { title: "reshape API", version } });

app.all("*", (c) => {
  if (c.req.method === "GET" && !c.req.path.startsWith("/api/")) return servePage(c.req.raw);
  throw new AppError("not_found", `There is no route for ${c.req.method} at this address. See /docs.`);
});

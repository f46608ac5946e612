import { version } from "../package.json";
import { accountRoutes } from "./accounts/routes.ts";
import { chatGptRoutes } from "./codex-auth/chatgpt-routes.ts";
import { codexAuthRoutes } from "./codex-auth/routes.ts";
import { demoRoutes } from "./demos/routes.ts";
import { devServerRoutes } from "./dev-servers/routes.ts";
import { exportRoutes } from "./export/routes.ts";
import { hostRoutes } from "./host/routes.ts";
import { errorResponse } from "./http/errors.ts";
import { servePage } from "./http/pages.ts";
import { createRouter, limitJson } from "./http/router.ts";
import { previewRoutes } from "./preview/routes.ts";
import { importRoutes } from "./projects/import-routes.ts";
import { projectRoutes } from "./projects/routes.ts";
import { projectSettingsRoutes } from "./projects/settings-routes.ts";
import { AppError } from "./protocol/errors.ts";
import { quotaRoutes } from "./quota/routes.ts";
import { ownerReviewRoutes } from "./review/owner-routes.ts";
import { reviewerRoutes } from "./review/reviewer-routes.ts";
import { attachmentRoutes } from "./sessions/attachment-routes.ts";
import { chatRoutes } from "./sessions/chat-routes.ts";
import { sessionRoutes } from "./sessions/routes.ts";
import { socketRoutes } from "./sessions/socket-routes.ts";
import { versionRoutes } from "./sessions/version-routes.ts";
import { wakeEarly } from "./sessions/wake-early.ts";

export const app = createRouter();

app.onError(errorResponse);

// These come before the limit on JSON, as they take larger bodies.
app.route("/", hostRoutes);
app.route("/", importRoutes);
app.route("/", attachmentRoutes);

app.use("/api/*", limitJson);

for (const routes of [
  accountRoutes,
  quotaRoutes,
  demoRoutes,
  sessionRoutes,
  chatRoutes,
  devServerRoutes,
  versionRoutes,
  ownerReviewRoutes,
  reviewerRoutes,
  exportRoutes,
  projectRoutes,
  projectSettingsRoutes,
  codexAuthRoutes,
  chatGptRoutes,
  previewRoutes,
  socketRoutes,
  wakeEarly,
]) {
  app.route("/", routes);
}

app.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
app.doc31("/openapi.json", { openapi: "3.1.0", info: { title: "reshape API", version } });

app.all("*", (c) => {
  if (c.req.method === "GET" && !c.req.path.startsWith("/api/")) return servePage(c.req.raw);
  throw new AppError("not_found", `There is no route for ${c.req.method} at this address. See /docs.`);
});

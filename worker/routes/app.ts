import { version } from "../../package.json";
import { createRouter, limitJson } from "../http/router.ts";
import { errorResponse } from "../lib/errors.ts";
import { AppError } from "../protocol/common/errors.ts";
import { accountRoutes } from "./accounts.ts";
import { appRoutes } from "./apps.ts";
import { attachmentRoutes } from "./attachments.ts";
import { chatRoutes } from "./chat.ts";
import { chatGptRoutes } from "./chatgpt.ts";
import { codexAuthRoutes } from "./codex-auth.ts";
import { demoRoutes } from "./demos.ts";
import { devServerRoutes } from "./dev-servers.ts";
import { exportRoutes } from "./export.ts";
import { hostRoutes } from "./host.ts";
import { importRoutes } from "./imports.ts";
import { memberRoutes } from "./members.ts";
import { servePage, wakeEarly } from "./pages.ts";
import { previewRoutes } from "./preview.ts";
import { projectRoutes } from "./projects.ts";
import { quotaRoutes } from "./quota.ts";
import { memberReviewRoutes } from "./review-members.ts";
import { reviewerRoutes } from "./reviewer.ts";
import { sessionRoutes } from "./sessions.ts";
import { siteRoutes } from "./sites.ts";
import { socketRoutes } from "./sockets.ts";
import { versionRoutes } from "./versions.ts";

export const app = createRouter();

app.onError(errorResponse);

// These routes come before the JSON size limit, because they take larger bodies.
app.route("/", hostRoutes);
app.route("/", importRoutes);
app.route("/", attachmentRoutes);

app.use("/api/*", limitJson);

for (const routes of [
  accountRoutes,
  quotaRoutes,
  demoRoutes,
  appRoutes,
  memberRoutes,
  sessionRoutes,
  chatRoutes,
  devServerRoutes,
  versionRoutes,
  siteRoutes,
  memberReviewRoutes,
  reviewerRoutes,
  exportRoutes,
  projectRoutes,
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

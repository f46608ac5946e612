import { createRouter } from "../http/router.ts";
import { acceptanceTestRoutes } from "./acceptance-tests.ts";
import { accountRoutes } from "./accounts.ts";
import { activityRoutes } from "./activity.ts";
import { appRoutes } from "./apps.ts";
import { attachmentRoutes } from "./attachments.ts";
import { chatRoutes } from "./chat.ts";
import { chatGptRoutes } from "./chatgpt.ts";
import { codexAuthRoutes } from "./codex-auth.ts";
import { demoRoutes } from "./demos.ts";
import { devServerRoutes } from "./dev-servers.ts";
import { exportRoutes } from "./export.ts";
import { memberRoutes } from "./members.ts";
import { oidcRoutes } from "./oidc.ts";
import { projectRoutes } from "./projects.ts";
import { quotaRoutes } from "./quota.ts";
import { memberReviewRoutes } from "./review-members.ts";
import { reviewerRoutes } from "./reviewer.ts";
import { sessionRoutes } from "./sessions.ts";
import { siteRoutes } from "./sites.ts";
import { versionRoutes } from "./versions.ts";

export const api = createRouter()
  .route("/", accountRoutes)
  .route("/", oidcRoutes)
  .route("/", quotaRoutes)
  .route("/", demoRoutes)
  .route("/", appRoutes)
  .route("/", memberRoutes)
  .route("/", activityRoutes)
  .route("/", sessionRoutes)
  .route("/", chatRoutes)
  .route("/", attachmentRoutes)
  .route("/", devServerRoutes)
  .route("/", versionRoutes)
  .route("/", acceptanceTestRoutes)
  .route("/", siteRoutes)
  .route("/", memberReviewRoutes)
  .route("/", reviewerRoutes)
  .route("/", exportRoutes)
  .route("/", projectRoutes)
  .route("/", codexAuthRoutes)
  .route("/", chatGptRoutes);

/** The web app infers its calls from this type. A route that is not chained to its router is missing from it. */
export type Api = typeof api;

import { version } from "../../package.json";
import { createRouter, limitJson } from "../http/router.ts";
import { errorResponse } from "../lib/errors.ts";
import { AppError } from "../protocol/common/errors.ts";
import { api } from "./api.ts";
import { uploadRoutes } from "./attachments.ts";
import { hostRoutes } from "./host.ts";
import { importRoutes } from "./imports.ts";
import { operatorRoutes } from "./operator.ts";
import { servePage, wakeEarly } from "./pages.ts";
import { previewRoutes } from "./preview.ts";
import { socketRoutes } from "./sockets.ts";

export const app = createRouter();

app.onError(errorResponse);

// These routes come before the JSON size limit, because they take larger bodies.
app.route("/", hostRoutes);
app.route("/", importRoutes);
app.route("/", uploadRoutes);
app.route("/", operatorRoutes);

app.use("/api/*", limitJson);

for (const routes of [api, previewRoutes, socketRoutes, wakeEarly]) app.route("/", routes);

app.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
app.doc31("/openapi.json", { openapi: "3.1.0", info: { title: "reshape API", version } });

app.all("*", (c) => {
  if (c.req.method === "GET" && !c.req.path.startsWith("/api/")) return servePage(c.req.raw);
  throw new AppError("not_found", `There is no route for ${c.req.method} at this address. See /docs.`);
});

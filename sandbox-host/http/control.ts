import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { HeadRequest } from "../../worker/protocol/api/export.ts";
import { AppError, decodeInput } from "../../worker/protocol/common/errors.ts";
import { Attach, DataRequest, type HostHealth, type SignedRequest } from "../../worker/protocol/host/calls.ts";
import { headOf } from "../import-export/latest.ts";
import type { Registry } from "../session/registry.ts";
import { notOpen } from "./next-host.ts";

export type Capabilities = Pick<HostHealth, "isolated" | "browser">;

/** Answers one of the Worker's signed calls with a value to send as JSON. */
export async function answerControl(
  registry: Registry,
  capabilities: Capabilities,
  call: SignedRequest,
): Promise<unknown> {
  const route = `${call.method} ${call.path}`;
  if (route === "GET /health") {
    // Anyone may read this, so the load is rounded to tenths to hide the number of sessions.
    const load = Math.round(registry.load * 10) / 10;
    return { ...capabilities, version: manifest.version, load, disk_full: registry.isDiskFull } satisfies HostHealth;
  }

  const { machine, settings, operatorNpm, packages } = registry.host;
  if (route === "DELETE /packages") return packages.erase(decodeInput(z.uuid(), call.input)).then(() => ({}));
  if (route === "POST /head") {
    const network = { gitAllow: settings.GIT_ALLOW, caFile: operatorNpm.caFile };
    return headOf(machine.isolation, network, decodeInput(HeadRequest, call.input)).catch((error) => {
      throw new AppError("conflict", error?.detail ?? "The repository did not answer.");
    });
  }

  const id = call.sessionId;
  if (!id) throw new AppError("invalid_input", "sessionId: This call needs a session.");
  const open = () => {
    const session = registry.get(id);
    if (!session) throw notOpen();
    return session;
  };
  switch (route) {
    case "POST /attach":
      await registry.attach(id, decodeInput(Attach, call.input));
      return {};
    case "DELETE /session":
      await registry.erase(id);
      return {};
    case "POST /cleanup":
      await registry.cleanUp(id);
      return {};
    case "GET /logs":
      return registry.get(id)?.workspace.app.server.logs.lines ?? [];
    case "GET /project":
      return open().workspace.app.analyse();
    case "POST /data": {
      const session = open();
      const { action, startingData } = decodeInput(DataRequest, call.input);
      await session.betweenTurns(() => session.workspace.changeData(action, startingData));
      session.workspace.prefetcher.forget();
      return {};
    }
    default:
      throw new AppError("not_found", "The sandbox host has no such route.");
  }
}

import { parseResponse } from "hono/client";
import type { ServerAction } from "../../../worker/protocol/api/preview.ts";
import { api, byId } from "../http.ts";

const servers = api["dev-servers"];

export const serversApi = {
  health: () => parseResponse(api.health.$get()),
  act: (action: ServerAction, id: string) => parseResponse(servers[action][":id"].$post(byId(id))),
  status: (id: string) => parseResponse(servers.status[":id"].$get(byId(id))),
  list: () => parseResponse(servers.status.$get()),
  logs: (id: string, lines: number, part?: string) =>
    parseResponse(servers.logs[":id"].$get({ ...byId(id), query: { lines, part } })),
  cleanup: () => parseResponse(servers.cleanup.$post()),
  shutdownAll: () => parseResponse(servers["shutdown-all"].$post()),
};

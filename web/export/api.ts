import { queryOptions } from "@tanstack/react-query";
import { parseResponse } from "hono/client";
import type { ExportFormat, GitHubExportRequest } from "../../worker/protocol/api/export.ts";
import { session } from "../lib/api/sessions.ts";
import { api, byId } from "../lib/http.ts";

const PROGRESS_POLL_MS = 700;
const PULL_POLL_MS = 10_000;
const CLOSED_POLL_MS = 120_000;

const pull = session["pull-request"];

export const exportApi = {
  refreshPull: async (id: string) => (await parseResponse(pull.refresh.$post(byId(id)))).pull_request,
  async address(id: string, itemId: string) {
    const item = byId(id, { item_id: encodeURIComponent(itemId) });
    return (await parseResponse(pull.items[":item_id"].address.$post(item))).pull_request;
  },
  /** There is no timeout, since a large project may take long. */
  download: async (id: string, format: ExportFormat) =>
    (await session.export.$get({ ...byId(id), query: { format } }, { init: { signal: null } })).blob(),
  downloadTests: async (id: string) => (await session.export.tests.$get(byId(id))).blob(),
  choose: (id: string, changes: number[]) => parseResponse(pull.draft.$put({ ...byId(id), json: { changes } })),
  redraft: (id: string) => parseResponse(pull.draft.$post(byId(id))),
  addSpecs: (id: string) => parseResponse(pull.specs.$post(byId(id))),
  review: (id: string) => parseResponse(session.export.review.$post(byId(id))),
  toGitHub: (id: string, json: GitHubExportRequest) =>
    parseResponse(session.export.github.$post({ ...byId(id), json })),
  update: (id: string, token: string) => parseResponse(session.update.$post({ ...byId(id), json: { token } })),
  connect: (token: string) => parseResponse(api.github.token.$put({ json: { token } })),
  disconnect: () => parseResponse(api.github.token.$delete()),
};

/** The query polls only while the tab is visible. */
export const pullQuery = (id: string) =>
  queryOptions({
    queryKey: ["pull", id],
    queryFn: async () => (await parseResponse(pull.$get(byId(id)))).pull_request,
    refetchOnWindowFocus: "always",
    refetchInterval: ({ state: { data } }) => {
      if (!data || data.state === "merged") return false;
      // It may be reopened.
      if (data.state === "closed") return CLOSED_POLL_MS;
      return [...data.checks, ...data.comments].some(({ progress }) => progress === "working") ? 2_000 : PULL_POLL_MS;
    },
  });

/** The first request may start Codex, and the later ones poll for its draft. */
export const draftQuery = (id: string) =>
  queryOptions({
    queryKey: ["pull-draft", id],
    queryFn: ({ queryKey, client }) =>
      parseResponse(pull.draft[client.getQueryData(queryKey) ? "$get" : "$post"](byId(id))),
    refetchInterval: ({ state }) => state.data?.is_drafting === true && 1_500,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });

export const exportStatusQuery = (id: string) =>
  queryOptions({
    queryKey: ["export", id],
    queryFn: () => parseResponse(session.export.github.$get(byId(id))),
    refetchInterval: ({ state }) =>
      [state.data?.run, state.data?.review, ...(state.data?.project_checks ?? [])].some(
        (run) => run?.status === "running",
      ) && PROGRESS_POLL_MS,
    refetchIntervalInBackground: true,
    gcTime: 0,
  });

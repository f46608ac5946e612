import { queryOptions } from "@tanstack/react-query";
import * as z from "zod";
import {
  type ExportFormat,
  ExportStatus,
  GitHubAccount,
  type GitHubExportRequest,
} from "../../worker/protocol/api/export.ts";
import { PullDraft, PullRequest } from "../../worker/protocol/api/pull-request.ts";
import { VersionAction } from "../../worker/protocol/api/sessions.ts";
import { sessionPath } from "../lib/api/sessions.ts";
import { download, request } from "../lib/http.ts";

const PROGRESS_POLL_MS = 700;
const PULL_POLL_MS = 10_000;
const TOKEN_PATH = "/api/github/token";

const OfPull = z.object({ pull_request: PullRequest.nullable() });
const askOfPull = async (method: "GET" | "POST", id: string, path: string) =>
  (await request(method, `${sessionPath(id)}/pull-request${path}`, OfPull)).pull_request;

export const exportApi = {
  refreshPull: (id: string) => askOfPull("POST", id, "/refresh"),
  address: (id: string, itemId: string) => askOfPull("POST", id, `/items/${encodeURIComponent(itemId)}/address`),
  download: (id: string, format: ExportFormat) => download(`${sessionPath(id)}/export?format=${format}`),
  toGitHub: (id: string, body: GitHubExportRequest) =>
    request("POST", `${sessionPath(id)}/export/github`, ExportStatus, { body }),
  update: (id: string, token: string) =>
    request("POST", `${sessionPath(id)}/update`, VersionAction, { body: { token } }),
  connect: (token: string) => request("PUT", TOKEN_PATH, GitHubAccount, { body: { token } }),
  disconnect: () => request("DELETE", TOKEN_PATH, GitHubAccount),
};

/** The query polls only while the tab is visible. */
export const pullQuery = (id: string) =>
  queryOptions({
    queryKey: ["pull", id],
    queryFn: () => askOfPull("GET", id, ""),
    refetchOnWindowFocus: "always",
    refetchInterval: ({ state: { data } }) => {
      if (!data || data.state === "merged" || data.state === "closed") return false;
      return [...data.checks, ...data.comments].some(({ progress }) => progress === "working") ? 2_000 : PULL_POLL_MS;
    },
  });

/** The first request may start Codex, and the later ones poll for its draft. */
export const draftQuery = (id: string) =>
  queryOptions({
    queryKey: ["pull-draft", id],
    queryFn: ({ queryKey, client }) =>
      request(client.getQueryData(queryKey) ? "GET" : "POST", `${sessionPath(id)}/pull-request/draft`, PullDraft),
    refetchInterval: ({ state }) => state.data?.is_drafting === true && 1_500,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });

export const exportStatusQuery = (id: string) =>
  queryOptions({
    queryKey: ["export", id],
    queryFn: () => request("GET", `${sessionPath(id)}/export/github`, ExportStatus),
    refetchInterval: ({ state }) =>
      [state.data?.run, ...(state.data?.project_checks ?? [])].some((run) => run?.status === "running") &&
      PROGRESS_POLL_MS,
    refetchIntervalInBackground: true,
    gcTime: 0,
  });

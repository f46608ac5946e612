import { useQuery } from "@tanstack/react-query";
import { ImageOff, TriangleAlert } from "lucide-react";
import { currentOf } from "../../worker/protocol/api/sessions.ts";
import type { VersionRef } from "../../worker/protocol/api/sites.ts";
import { serversApi } from "../lib/api/servers.ts";
import { copyQuery } from "../lib/api/sites.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { API_BASE } from "../lib/api-base.ts";
import { errorText } from "../lib/api-error.ts";
import { versionsQuery } from "../lib/queries.ts";
import { proxyPath } from "../preview/preview-rules.ts";
import { builtApp, type Pane, PictureInstead } from "../preview/side-by-side.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loading } from "../ui/spinner.tsx";

const RUN_IT_APART = "Try another direction from it, to run it in a session of its own.";

/** Picks the best way to show a version: its built copy, else its running session, else its picture. */
export function useSide(ref: VersionRef | undefined): Pick<Pane, "app" | "instead"> & { note?: string | undefined } {
  const { session_id = "", version_id = 0 } = ref ?? {};
  const copy = useQuery({ ...copyQuery({ session_id, version_id }), enabled: !!ref });
  const { data: versions = [] } = useQuery({ ...versionsQuery(session_id), enabled: !!ref });
  const version = versions.find(({ id }) => id === version_id);
  const hasNoCopy = copy.isError || (copy.data && copy.data.status !== "building" && !copy.data.url);
  const usesServer = Boolean(hasNoCopy && version && version === currentOf(versions));
  const { data: server, error: startError } = useQuery({
    queryKey: ["compared-server", session_id],
    queryFn: () => serversApi.act("start", session_id),
    enabled: usesServer,
    refetchOnWindowFocus: false,
  });

  if (copy.data?.url) return { app: builtApp(copy.data.url) };
  if (usesServer && server)
    return {
      app: { origin: server.preview_url, addressOf: (route) => API_BASE + proxyPath(session_id, route, 0) },
      note:
        copy.data?.status === "failed"
          ? `The build of version ${version_id} failed, so this is its live preview.`
          : undefined,
    };
  if (usesServer && startError)
    return {
      instead: (
        <EmptyState tone="bad" icon={<TriangleAlert />} title="This version did not start">
          {errorText(startError)}
        </EmptyState>
      ),
    };
  if (!hasNoCopy || usesServer)
    return { instead: <Loading label={`${usesServer ? "Starting" : "Building"} version ${version_id}…`} /> };
  if (copy.data?.status === "failed")
    return {
      instead: (
        <EmptyState tone="bad" icon={<TriangleAlert />} title={`The build of version ${version_id} failed`}>
          {copy.data.error} {RUN_IT_APART}
        </EmptyState>
      ),
    };
  if (version?.picture_id)
    return { instead: <PictureInstead src={versionsApi.pictureUrl(session_id, version_id, version.picture_id)} /> };
  return {
    instead: (
      <EmptyState tone="neutral" icon={<ImageOff />} title="There is nothing to show of this version">
        {copy.data?.error ?? errorText(copy.error, "It could not be built.")} {RUN_IT_APART}
      </EmptyState>
    ),
  };
}

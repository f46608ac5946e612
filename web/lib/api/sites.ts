import { queryOptions } from "@tanstack/react-query";
import { VersionAction } from "../../../worker/protocol/api/sessions.ts";
import { Copy, type FileChoices, OwnOffer, Publication, type VersionRef } from "../../../worker/protocol/api/sites.ts";
import { request } from "../http.ts";
import { sessionPath } from "./sessions.ts";

const BUILD_POLL_MS = 1_000;
const OFFER_POLL_MS = 5_000;

export const sitesApi = {
  publish: (id: string, versionId: number) =>
    request("POST", `${sessionPath(id)}/versions/${versionId}/publish`, Publication),
  chooseFiles: (id: string, body: FileChoices) =>
    request("PUT", `${sessionPath(id)}/publication/files`, Publication, { body }),
  unpublish: (id: string, keepAddress: boolean) =>
    request("DELETE", `${sessionPath(id)}/publication?keep_address=${keepAddress}`, Publication),
  offer: (id: string, versions: VersionRef[] | null) =>
    request(
      versions ? "PUT" : "DELETE",
      `${sessionPath(id)}/review/offer`,
      OwnOffer,
      versions ? { body: { versions } } : {},
    ),
  use: (id: string, body: VersionRef) => request("POST", `${sessionPath(id)}/versions`, VersionAction, { body }),
};

export const publicationQuery = (id: string) =>
  queryOptions({
    queryKey: ["publication", id],
    queryFn: () => request("GET", `${sessionPath(id)}/publication`, Publication),
    refetchInterval: ({ state }) => state.data?.status === "building" && BUILD_POLL_MS,
  });

export const copyQuery = ({ session_id, version_id }: VersionRef) =>
  queryOptions({
    queryKey: ["copy", session_id, version_id],
    queryFn: () => request("POST", `${sessionPath(session_id)}/versions/${version_id}/copy`, Copy),
    refetchInterval: ({ state }) => state.data?.status === "building" && BUILD_POLL_MS,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

export const offerQuery = (id: string) =>
  queryOptions({
    queryKey: ["offer", id],
    queryFn: () => request("GET", `${sessionPath(id)}/review/offer`, OwnOffer),
    refetchInterval: ({ state }) => Boolean(state.data?.offer) && OFFER_POLL_MS,
  });

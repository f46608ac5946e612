import { queryOptions } from "@tanstack/react-query";
import { parseResponse } from "hono/client";
import type { FileChoices, VersionRef } from "../../../worker/protocol/api/sites.ts";
import { byId } from "../http.ts";
import { session } from "./sessions.ts";

const BUILD_POLL_MS = 1_000;
const OFFER_POLL_MS = 5_000;

export const sitesApi = {
  publish: (id: string, v: number) => parseResponse(session.versions[":v"].publish.$post(byId(id, { v }))),
  chooseFiles: (id: string, json: FileChoices) => parseResponse(session.publication.files.$put({ ...byId(id), json })),
  unpublish: (id: string, keepAddress: boolean) =>
    parseResponse(session.publication.$delete({ ...byId(id), query: { keep_address: `${keepAddress}` } })),
  offer: (id: string, versions: VersionRef[] | null) =>
    parseResponse(
      versions
        ? session.review.offer.$put({ ...byId(id), json: { versions } })
        : session.review.offer.$delete(byId(id)),
    ),
  use: (id: string, json: VersionRef) => parseResponse(session.versions.$post({ ...byId(id), json })),
};

export const publicationQuery = (id: string) =>
  queryOptions({
    queryKey: ["publication", id],
    queryFn: () => parseResponse(session.publication.$get(byId(id))),
    refetchInterval: ({ state }) => state.data?.status === "building" && BUILD_POLL_MS,
  });

export const copyQuery = ({ session_id, version_id }: VersionRef) =>
  queryOptions({
    queryKey: ["copy", session_id, version_id],
    queryFn: () => parseResponse(session.versions[":v"].copy.$post(byId(session_id, { v: version_id }))),
    refetchInterval: ({ state }) => state.data?.status === "building" && BUILD_POLL_MS,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

export const offerQuery = (id: string) =>
  queryOptions({
    queryKey: ["offer", id],
    queryFn: () => parseResponse(session.review.offer.$get(byId(id))),
    refetchInterval: ({ state }) => Boolean(state.data?.offer) && OFFER_POLL_MS,
  });

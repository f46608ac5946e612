import { parseResponse } from "hono/client";
import type { PreviewLocation } from "../../../worker/protocol/api/messages.ts";
import type { VersionVerb } from "../../../worker/protocol/api/sessions.ts";
import { byId } from "../http.ts";
import { session } from "./sessions.ts";

const version = session.versions[":v"];

export const versionsApi = {
  list: (id: string) => parseResponse(session.versions.$get(byId(id))),
  act(verb: VersionVerb, id: string, v: number, { page_path, view_id, viewport }: PreviewLocation) {
    const query = { page_path, view_id, viewport: viewport && `${viewport.width}x${viewport.height}` };
    return parseResponse(version[verb].$post({ ...byId(id, { v }), query }));
  },
  pictureUrl: (id: string, v: number, picture_id: string) =>
    version.pictures[":picture_id"].$url(byId(id, { v, picture_id })).href,
  fork: (id: string, v: number) => parseResponse(version.fork.$post(byId(id, { v }))),
};

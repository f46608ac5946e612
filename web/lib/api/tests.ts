import { parseResponse } from "hono/client";
import type { RecordTestRequest } from "../../../worker/protocol/api/acceptance-tests.ts";
import { byId } from "../http.ts";
import { session } from "./sessions.ts";

export const testsApi = {
  list: (id: string) => parseResponse(session.tests.$get(byId(id))),
  record: (id: string, json: RecordTestRequest) => parseResponse(session.tests.$post({ ...byId(id), json })),
  remove: (id: string, test_id: string) => parseResponse(session.tests[":test_id"].$delete(byId(id, { test_id }))),
};

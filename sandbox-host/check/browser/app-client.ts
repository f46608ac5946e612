import { once } from "node:events";
import { get, IncomingMessage } from "node:http";
import * as z from "zod";
import type { PageStorage } from "../../../worker/protocol/page/views.ts";
import type { CheckHeader, CheckQuestion } from "../../sandbox/inside/protocol.ts";
import type { AppTarget, Timeouts } from "./report.ts";

const MAX_BODY_CHARS = 2 * 1024 ** 2;
const MAX_ANSWER_CHARS = 64 * 1024 ** 2;

/** Marks the check's own questions to a dev server. The preview's proxy lets no request bring it. */
export const CHECK_HEADER: CheckHeader = "x-reshape-check";

/** What a page is loaded with. */
export type Visit = {
  target: AppTarget;
  cookie?: string;
  storage?: PageStorage;
  width?: number;
  maySave?: boolean | undefined;
  signal: AbortSignal;
  timeouts: Timeouts;
};

export type Answer = { status: number; location: string | undefined; type: string; body: string };

/** One GET over the app's socket. Only the address's path and query are used. */
export async function fetchFromApp(
  { target, cookie, signal, timeouts }: Visit,
  url: URL,
  headers: Record<string, string>,
  maxChars = MAX_BODY_CHARS,
) {
  const request = get({
    socketPath: target.socketPath,
    path: url.pathname + url.search,
    headers: { host: `localhost:${target.port}`, ...headers, ...(cookie && { cookie: cookie.replace(/[^ -~]/g, "") }) },
    agent: false,
    signal: AbortSignal.any([signal, AbortSignal.timeout(timeouts.loadMs)]),
  });
  // An error after the headers also ends the loop below.
  request.on("error", () => {});
  const response = z.instanceof(IncomingMessage).parse((await once(request, "response"))[0]);
  const { location, "content-type": type = "" } = response.headers;
  const answer: Answer = { status: response.statusCode ?? 0, location, type, body: "" };
  for await (const chunk of response.setEncoding("utf8")) {
    answer.body += chunk;
    if (answer.body.length > maxChars) break;
  }
  return answer;
}

/** Asks the script that we load into a dev server's processes. Rejects if the server has none. */
export async function askServer(visit: Visit, question: CheckQuestion, subject = ""): Promise<unknown> {
  const url = new URL(`http://localhost/__reshape/check?${new URLSearchParams({ of: subject })}`);
  const { body } = await fetchFromApp(
    { ...visit, cookie: undefined },
    url,
    { [CHECK_HEADER]: question },
    MAX_ANSWER_CHARS,
  );
  return JSON.parse(body);
}

import PQueue from "p-queue";
import * as z from "zod";
import { IDS_PER_PAGE, type Kind } from "../../worker/protocol/operator/backup.ts";
import type { Instance } from "./instance.ts";
import { showProgress } from "./progress.ts";

/** Each holds one unit, and one file of at most 10 MB, in memory. */
const PARALLEL_UNITS = 4;

export const PLURALS = { instance: "settings", user: "accounts", app: "apps", session: "sessions" };

export const filePath = (key: string) => `/file?key=${encodeURIComponent(key)}`;

export async function listedIds(instance: Instance, kind: Kind): Promise<string[]> {
  const ids: string[] = [];
  for (;;) {
    const page = await instance.call(z.array(z.string()), "GET", `/units/${kind}?after=${ids.at(-1) ?? ""}`);
    ids.push(...page);
    if (page.length < IDS_PER_PAGE) return ids;
  }
}

/** Does the work for those of `ids` that are not `done`, and shows how far it has got. */
export async function forEachDue(doing: string, ids: string[], done: string[], work: (id: string) => Promise<unknown>) {
  const due = [...new Set(ids).difference(new Set(done))];
  let count = ids.length - due.length;
  await new PQueue({ concurrency: PARALLEL_UNITS }).addAll(
    due.map((id) => () => work(id).then(() => showProgress(doing, ++count, ids.length))),
  );
  return due.length;
}

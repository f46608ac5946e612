import * as z from "zod";
import { select } from "../storage/stored.ts";

const Sent = z.object({ head: z.string(), base: z.string(), at: z.number(), changeIds: z.array(z.number()) });
type Sent = z.infer<typeof Sent>;

const Destination = z.object({
  repository: z.string().optional(),
  requested: z.string().optional(),
  url: z.string().optional(),
  round: z.number().default(1),
  attempts: z.array(Sent).default([]),
  arrived: Sent.optional(),
  merged: Sent.extend({ into: z.string().optional(), baseThen: z.string().optional() }).optional(),
  branch: z.string().optional(),
  pull: z.number().optional(),
  written: z.unknown().optional(),
});
const ByCodex = z.object({
  head: z.string().optional(),
  draft: z.looseObject({}).optional(),
  subjects: z.record(z.string(), z.string()).default({}),
});
const Edits = z.object({
  round: z.string().optional(),
  title: z.string().optional(),
  description: z.object({ head: z.string(), text: z.string() }).optional(),
});

const Version = z.object({
  id: z.number(),
  created_at: z.number(),
  made_by: z.string().nullable(),
  sha: z.string(),
  upstream: z.string().nullable(),
});
const VERSIONS = `SELECT id, created_at, made_by, checkpoint ->> 'commit' AS sha, origin ->> 'upstream' AS upstream
  FROM versions ORDER BY id`;

const REPLACED = ["export-destination", "export-run", "pull-draft", "pull-edits", "pull-addressed", "pull-asked"];

/** Joins the values that described an export into one, which names versions by their commits. */
export async function joinExportState({ sql, kv }: DurableObjectStorage, sessionId: string) {
  return () => {
    const to = Destination.parse(kv.get("export-destination") ?? {});
    const versions = select(sql, Version, VERSIONS);
    const startId = versions.find(({ made_by }) => made_by === "import")?.id ?? 1;
    const commitsOf = (ids: number[]) => versions.filter(({ id }) => ids.includes(id)).map(({ sha }) => sha);
    const { merged, arrived, round, url } = to;
    const mergedIds = merged?.changeIds ?? [];
    const baseThen = merged?.baseThen ?? merged?.base;
    const convert = ({ head, base, at, changeIds }: Sent) => ({
      head,
      base,
      at,
      from: merged?.base === base ? merged.head : base,
      to: head,
      commits: commitsOf(changeIds.filter((id) => !mergedIds.includes(id))),
      reverts: commitsOf(mergedIds.filter((id) => !changeIds.includes(id))),
    });

    const byCodex = ByCodex.parse(kv.get("pull-draft") ?? {});
    const stored = Edits.parse(kv.get("pull-edits") ?? {});
    const { title, description } = stored.round === `${startId} ${round}` ? stored : Edits.parse({});
    const seenAt = versions.findLast(({ sha, upstream }) => baseThen === (upstream ?? sha))?.created_at ?? 0;
    const always = {
      ended: round - 1,
      merged: {
        commits: commitsOf(mergedIds),
        deltas: merged ? [{ from: merged.base, to: merged.head, into: merged.into, seenAt, team: [] }] : [],
      },
      draft: {
        title: title && { text: title, changeIds: versions.map(({ id }) => id), isTyped: true },
        description: description && { key: description.head, text: description.text },
        prose: byCodex.head && { key: byCodex.head, text: byCodex.draft },
        messages: Object.fromEntries(Object.entries(byCodex.subjects).map(([id, subject]) => [id, { subject }])),
      },
      // What it said of a pull request that has ended was no longer shown.
      lastRun: url && !arrived ? undefined : kv.get("export-run"),
      requested: to.requested,
    };

    const number = to.pull ?? Number(/\/pull\/(\d+)$/.exec(url ?? "")?.[1]);
    const pull = url && number && !to.repository ? { number, url } : undefined;
    const pushing = {
      ...always,
      repository: to.repository && { name: to.repository, url },
      branch: to.branch ?? `reshape/${sessionId.slice(0, 8)}-${startId}${round === 1 ? "" : `-${round}`}`,
      attempts: to.attempts.filter(({ at }) => at > (arrived?.at ?? 0)).map(convert),
    };
    const stateOf = () => {
      if (arrived) {
        const pushed = { ...pushing, sent: convert(arrived), synced: convert(arrived) };
        // Without a number of its own, the address may be that of an earlier round.
        if (!pull || (!to.pull && round > 1)) return { ...pushed, stage: "pushed" };
        return { ...pushed, stage: "open", pull, written: to.written, addressed: kv.get("pull-addressed") };
      }
      if (to.repository || to.attempts.length > 0) return { ...pushing, stage: "pushing" };
      const seen = z.object({ state: z.string() }).safeParse(kv.get("pull-seen")).data;
      const isMerged = seen ? seen.state === "merged" : merged !== undefined;
      return pull ? { ...always, stage: "ended", pull, isMerged } : { ...always, stage: "unsent" };
    };
    kv.put("export", stateOf());
    for (const name of REPLACED) kv.delete(name);
  };
}

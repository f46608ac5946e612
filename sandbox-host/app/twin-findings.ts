import { setTimeout } from "node:timers/promises";
import type { DataAmount } from "../../worker/protocol/api/data-loss.ts";
import { log } from "../log.ts";
import { compareSurveys } from "../sandbox/inside/databases/compare.mjs";
import type { Survey } from "../sandbox/inside/databases/types.ts";
import type { TextFile } from "../source/files.ts";
import type { Twin } from "./twin.ts";

/** A dev server's generator may still be at work when its first page is served. */
const GENERATOR_POLLS = { count: 15, everyMs: 200 };

/** `comesBack` is false where the app's own code removes the data, since only a migration's losses are set aside. */
export type DataChange = { altersSchema: boolean; losses: DataAmount[]; isBack: boolean; comesBack: boolean };

export const NO_DATA_CHANGE: DataChange = { altersSchema: false, losses: [], isBack: false, comesBack: true };

async function survey({ app }: Twin): Promise<Survey[]> {
  const running = app.server.app;
  if (!running || !(await app.copy.databases.exist())) return [];
  return app.copy.databases.survey(running.services).catch((err) => {
    log.warn({ err }, "Could not read the twin's databases");
    return [];
  });
}

/** Notes what the databases hold, while the twin still runs the version. */
export async function surveyVersion(twin: Twin) {
  const { data } = twin;
  if (data) data.survey ??= await survey(twin);
}

/** Tells what the twin's present files have done to the copied data, by migrations or as their servers started. */
export async function dataChangeIn(twin: Twin): Promise<DataChange> {
  const { migration } = twin.app;
  if (migration) return { altersSchema: true, losses: migration.losses, isBack: migration.isBack, comesBack: true };
  const before = twin.data?.survey ?? [];
  if (!twin.hasRestarted || !twin.server.app || before.length === 0) return NO_DATA_CHANGE;
  const after = await survey(twin);
  const altered = before
    .map((old) => ({ old, now: after.find(({ name }) => name === old.name) }))
    .filter(({ old, now }) => new Set(old.facts).symmetricDifference(new Set(now?.facts)).size > 0);
  // An app removes rows in its ordinary work too, so only those that go with a change of the schema count.
  const losses = altered.flatMap(({ old, now }) => compareSurveys(old, now).losses);
  return { altersSchema: altered.length > 0, losses, isBack: false, comesBack: false };
}

const isAmong = (files: TextFile[], { path, content }: TextFile) =>
  files.some((other) => other.path === path && other.content === content);

/** Finds the committed files that the project's own tools write anew, as a route generator does. */
export class GeneratedFiles {
  private readonly twin: Twin;
  /** These were found to hold the app's data, or the time. */
  private readonly others = new Set<string>();

  constructor(twin: Twin) {
    this.twin = twin;
  }

  /** A file counts only if it comes out the same from no data at all, so that nobody's data enters a version. */
  async find(signal: AbortSignal): Promise<TextFile[]> {
    const { twin, others } = this;
    const { copy } = twin.app;
    if (!twin.server.app) return [];
    const suspects = (await copy.rewrittenFiles()).filter(
      (file) => !others.has(file.path) && !isAmong(twin.data?.rewritten ?? [], file),
    );
    if (suspects.length === 0) return [];
    await twin.restart({ isEmpty: true });
    if (!(await twin.ready(signal))) return [];
    let generated: TextFile[] = [];
    for (let polls = 0; polls < GENERATOR_POLLS.count && generated.length < suspects.length; polls++) {
      if (polls > 0) await setTimeout(GENERATOR_POLLS.everyMs, undefined, { signal });
      generated = (await copy.rewrittenFiles()).filter((file) => isAmong(suspects, file));
    }
    for (const file of suspects) if (!isAmong(generated, file)) others.add(file.path);
    return generated;
  }
}

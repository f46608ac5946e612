import { existsSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Kind, Origin, Unit, type UnitName } from "../../worker/protocol/operator/backup.ts";
import { BackupFile } from "./backup-file.ts";
import { type Instance, Refusal } from "./instance.ts";
import { filePath, forEachDue, listedIds, PLURALS } from "./transfer.ts";

/** A unit is read again if something that it names has gone meanwhile, and the lists if they have grown. */
const MAX_TRIES = 3;

const unlessGone = (error: unknown) =>
  error instanceof Refusal && error.status === 404 ? undefined : Promise.reject(error);

const isListed = ({ rows }: Unit) => Object.values(rows).some(({ length }) => length > 0);

/** Adds a unit after all that it names, so that a file never has one without those. Returns undefined if it is gone. */
async function save(instance: Instance, file: BackupFile, name: UnitName): Promise<Unit | undefined> {
  async function saveWhatItNames({ files, needs }: Unit) {
    for (const key of files.filter((each) => !file.hasFile(each))) {
      const content = await instance.bytes("GET", filePath(key)).catch(unlessGone);
      if (!content) return false;
      file.addFile(key, content);
    }
    for (const need of needs) {
      const fits = (unit: Unit | undefined) => unit !== undefined && (!need.isListed || isListed(unit));
      if (!fits(file.unit(need)) && !fits(await save(instance, file, need)) && need.isListed) return false;
    }
    return true;
  }
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const unit = await instance.call(Unit, "GET", `/units/${name.kind}/${name.id}`).catch(unlessGone);
    if (!unit) return undefined;
    if (!(await saveWhatItNames(unit))) continue;
    file.addUnit(name, unit);
    return unit;
  }
  throw new Refusal(`The ${name.kind} ${name.id} keeps changing.`);
}

export async function backUp(instance: Instance, path: string) {
  if (existsSync(path)) throw new Refusal(`${path} exists already. Choose another name, or delete it.`);
  if (!existsSync(dirname(path))) throw new Refusal(`There is no folder ${dirname(path)}.`);
  const origin = await instance.call(Origin, "GET", "/origin");
  const partial = `${path}.partial`;
  const file = BackupFile.toWrite(partial);
  const begun = file.header;
  if (!begun) file.header = { ...origin, id: crypto.randomUUID(), createdAt: new Date().toISOString() };
  else if (isDeepStrictEqual(Origin.parse(begun), origin)) console.log(`Carrying on from ${begun.createdAt}.`);
  else throw new Refusal(`${partial} is of another instance or release. Delete it to start afresh.`);

  // A session of an earlier release may change its app, or become several, as it is migrated.
  while ((await instance.call(z.number(), "POST", "/migrations")) > 0);
  await save(instance, file, { kind: "instance", id: "this" });
  for (let pass = 0, added = 1; pass < MAX_TRIES && added > 0; pass++) {
    added = 0;
    for (const kind of Kind.options) {
      const work = (id: string) => save(instance, file, { kind, id });
      added += await forEachDue(`Saving ${PLURALS[kind]}`, await listedIds(instance, kind), file.ids(kind), work);
    }
  }

  const keys = new Set<string>();
  for (const kind of Kind.options) {
    for (const id of file.ids(kind)) {
      const { files = [], warning } = file.unit({ kind, id }) ?? {};
      for (const key of files) keys.add(key);
      if (warning) console.error(`Warning, for the ${kind} ${id}: ${warning}`);
    }
  }
  const { contents } = file;
  file.seal(keys);
  renameSync(partial, path);
  console.log(`Saved ${contents} in ${path} (${(statSync(path).size / 1e6).toFixed(1)} MB).`);
  console.log("To restore it you also need AUTH_SECRET and CREDENTIAL_SECRET, which it does not hold.");
}

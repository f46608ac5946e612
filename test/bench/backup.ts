import { randomBytes, randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BackupFile } from "../../scripts/operator/backup-file.ts";
import { Kind } from "../../worker/protocol/operator/backup.ts";
import { register } from "../support/api-user.ts";
import { descendantsOf } from "../support/processes.ts";
import { npmRun, PARTIAL_CHECK } from "../support/product.ts";
import { now } from "./measuring.ts";
import { benchProduct } from "./watched-page.ts";

const SIZES = [100, 1_000];
const EDITS = 10;
const SESSIONS_PER_USER = 10;

const secret = () => randomBytes(32).toString("hex");

async function peakMb(processes) {
  const peaks = processes.map(async ({ pid }) => {
    const status = await readFile(`/proc/${pid}/status`, "utf8").catch(() => "");
    return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024;
  });
  return Math.round(Math.max(0, ...(await Promise.all(peaks))));
}

async function measure(product, ...words) {
  const started = now();
  const command = npmRun(["start", "--", ...words], product.settings);
  let commandMb = 0;
  const sampling = setInterval(async () => {
    commandMb = Math.max(commandMb, await peakMb(descendantsOf(command.child.pid)));
  }, 500);
  const code = await command.ended.finally(() => clearInterval(sampling));
  if (code !== 0) throw new Error(command.output);
  const workerMb = await peakMb(product.processes().filter(({ command }) => command.includes("workerd")));
  return `${((now() - started) / 1_000).toFixed(1)} s, ${commandMb} MB in the command, ${workerMb} MB in workerd`;
}

/** Writes a backup with `count` copies of the one session, since making them for real would take hours. */
function multiply(from, to, count) {
  const [model, file] = [BackupFile.toRestore(from, () => {}), BackupFile.toWrite(to)];
  file.header = model.header;
  const [[userId], [sessionId]] = [model.ids("user"), model.ids("session")];
  const keys = new Set<string>();
  let user: string;
  for (let at = 0; at < count; at++) {
    const isNewUser = at % SESSIONS_PER_USER === 0;
    if (isNewUser) user = randomUUID();
    const session = randomUUID();
    const renamed = (text) => text.replaceAll(userId, user).replaceAll(sessionId, session);
    for (const kind of Kind.options.slice(isNewUser ? 1 : 2)) {
      const id = kind === "user" ? userId : sessionId;
      const original = model.unit({ kind, id });
      const unit = JSON.parse(renamed(JSON.stringify(original)));
      for (const row of unit.rows.users ?? []) row.email = `${user}@example.com`;
      for (const row of unit.rows.sign_ins ?? []) row.id = randomUUID();
      for (const row of unit.rows.preview_grants ?? []) row.label = randomUUID();
      for (const key of original.files) file.addFile(renamed(key), model.file(key));
      for (const key of unit.files) keys.add(key);
      file.addUnit({ kind, id: renamed(id) }, unit);
    }
  }
  file.seal(keys);
  return keys.size;
}

export async function backup(bench) {
  const settings = { ...PARTIAL_CHECK, READY_WORKSPACE: "off", AUTH_SECRET: secret(), CREDENTIAL_SECRET: secret() };
  const scratch = await mkdtemp(join(tmpdir(), "reshape-bench-"));
  bench.cleanUp.defer(() => rm(scratch, { recursive: true }));
  const first = await benchProduct(bench, settings);
  const session = await (await (await register(first, "connected")).demoSession()).running();
  for (let edit = 0; edit < EDITS; edit++)
    await session.ask(`Change "${edit ? `Host number ${edit}` : "Become a host"}" to "Host number ${edit + 1}"`);
  await measure(first, "backup", join(scratch, "one"));
  await first.stop();

  for (const count of SIZES) {
    const [made, saved] = ["made", "saved"].map((name) => join(scratch, `${name}-${count}`));
    const files = multiply(join(scratch, "one"), made, count);
    const product = await benchProduct(bench, settings);
    bench.note(`Restore of ${count} sessions: ${await measure(product, "restore", made)}`);
    await product.stop();
    await product.start();
    const figures = await measure(product, "backup", saved);
    bench.note(
      `Backup of ${count} sessions (${files} files, ${Math.round(statSync(saved).size / 1e6)} MB): ${figures}`,
    );
    await product.stop();
  }
  return {};
}

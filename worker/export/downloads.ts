import type { Lineage } from "../changes/lineage.ts";
import type { ExportFormat } from "../protocol/api/export.ts";
import { variablesLeftOut } from "../protocol/api/projects.ts";
import type { Author } from "../protocol/api/team.ts";
import type { DownloadRequest, Stamp } from "../protocol/host/exports.ts";
import type { ExportDeps } from "./github-export.ts";
import { plainLine } from "./plain-text.ts";
import { exportReport } from "./report.ts";

/** These limits are small because the texts travel in an HTTP header. */
const MAX_REPORT_CHARS = 1_500;
const MAX_DESCRIPTION_CHARS = 12_000;
const MAX_SERIES_CHARS = 50_000;

/** `git am` drops a bracketed prefix from a subject. */
const forMail = <Some extends Stamp>(stamp: Some): Some => ({
  ...stamp,
  subject: stamp.subject.replaceAll("[", "(").replaceAll("]", ")"),
});

/** A download has all the unmerged work, whatever was chosen for a pull request. */
export async function prepareDownload(
  { drafts, jobs, app }: Pick<ExportDeps, "drafts" | "jobs" | "app">,
  lineage: Lineage,
  exporter: Author,
  format: ExportFormat,
): Promise<DownloadRequest> {
  const outgoing = drafts.outgoing(lineage, { isWhole: true });
  const { selection } = outgoing;
  const { env_names } = await app.settings();
  const sentences = [...exportReport(drafts.runsOf(outgoing), lineage.versions), ...variablesLeftOut(env_names)];
  const report = plainLine(sentences.join(" "), MAX_REPORT_CHARS);
  if (format === "zip") return { selection, report };

  const found = await jobs.run("facts", selection);
  const { title, description } = drafts.text(outgoing, found);
  const { commits, whole, rest } = drafts.series(outgoing, found, exporter, Math.floor(Date.now() / 1_000));
  const fits = Buffer.byteLength(JSON.stringify(commits)) <= MAX_SERIES_CHARS;
  const text = [title, description, drafts.facts(outgoing, found)].join("\n\n");
  return {
    selection,
    report,
    patch: {
      series: { commits: fits ? commits.map(forMail) : [], whole: forMail(whole), rest },
      description: text.slice(0, MAX_DESCRIPTION_CHARS).toWellFormed(),
    },
  };
}

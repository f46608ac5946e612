import { useMutation, useQuery } from "@tanstack/react-query";
import { FileDiff, FlaskConical, FolderArchive } from "lucide-react";
import type { ExportFormat } from "../../worker/protocol/api/export.ts";
import { variablesLeftOut } from "../../worker/protocol/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { settingsQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { exportApi } from "./api.ts";
import { Part } from "./part.tsx";

/** The file's URL must stay valid for a while, because the browser reads it after the click has returned. */
const KEEP_FILE_MS = 60_000;

const WORDING = {
  zip: { icon: FolderArchive, title: "The whole app", text: "Runs with the project's own commands." },
  patch: { icon: FileDiff, title: "Only your changes", text: "An engineer applies them with git am." },
  tests: { icon: FlaskConical, title: "Their tests", text: "The acceptance tests, written out for Playwright." },
};

function save(file: Blob, name: string) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

interface DownloadPartProps {
  sessionId: string;
  name: string;
  format: ExportFormat | "tests";
  isEmpty?: boolean;
}

export function DownloadPart({ sessionId, name, format, isEmpty }: DownloadPartProps) {
  const download = useMutation({
    mutationFn: async () =>
      format === "tests"
        ? save(await exportApi.downloadTests(sessionId), `${name}.spec.ts`)
        : save(await exportApi.download(sessionId, format), `${name}.${format}`),
  });
  const { data: settings } = useQuery({ ...settingsQuery(sessionId), enabled: format === "zip" });
  const text = [WORDING[format].text, ...variablesLeftOut(format === "zip" ? (settings?.env_names ?? []) : [])].join(
    " ",
  );
  const action = (
    <Button size="sm" busy={download.isPending} disabled={isEmpty} onClick={() => download.mutate()}>
      Download {format}
    </Button>
  );
  return (
    <Part {...WORDING[format]} text={isEmpty ? "Nothing has been changed yet." : text} action={action}>
      {download.isError && <Notice>{errorText(download.error, "The download failed. Please try again.")}</Notice>}
    </Part>
  );
}

import clsx from "clsx";
import { FileArchive, Upload } from "lucide-react";
import { type DragEvent, useState } from "react";
import { MAX_ZIP_BYTES } from "../../worker/protocol/common/limits.ts";
import { formatSize } from "../lib/format.ts";
import { Notice } from "../ui/notice.tsx";
import { zipProblem } from "./source.ts";

interface ZipPickerProps {
  file: File | null;
  /** This is null unless the file is being sent. */
  uploaded: number | null;
  onFile(file: File): void;
}

export function ZipPicker({ file, uploaded, onFile }: ZipPickerProps) {
  const [dragging, setDragging] = useState(false);
  const problem = file && zipProblem(file);

  function take(files: FileList | null) {
    if (files?.[0] && uploaded === null) onFile(files[0]);
  }

  function onDrag(event: DragEvent) {
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files);
  }

  return (
    <div className="space-y-2">
      <label
        className={clsx(
          "relative flex flex-col items-center rounded-xl border border-dashed px-4 py-5 text-center outline-offset-2 outline-accent-ink has-focus-visible:outline-2 has-enabled:cursor-pointer has-enabled:hover:border-accent-ink",
          dragging ? "border-accent-ink bg-accent-soft" : "border-line-strong bg-canvas",
        )}
        onDragOver={onDrag}
        onDragLeave={onDrag}
        onDrop={onDrag}
      >
        <input
          type="file"
          accept=".zip,application/zip"
          aria-label="Zip file of the project"
          className="sr-only"
          onChange={({ target }) => {
            take(target.files);
            // The input is cleared, so that choosing a repaired file of the same name counts as a change.
            target.value = "";
          }}
        />
        {file ? <FileArchive className="mb-2 text-accent-ink" /> : <Upload className="mb-2 text-muted" />}
        <span className="max-w-full truncate font-medium">{file?.name ?? "Drop a zip here, or choose one"}</span>
        <span className="mt-0.5 text-xs text-muted">
          {file ? formatSize(file.size) : `The project's folder, compressed. Up to ${formatSize(MAX_ZIP_BYTES)}.`}
          {file && uploaded === null && " · Choose another"}
        </span>
      </label>
      {problem && <Notice>{problem}</Notice>}
      {uploaded !== null && <UploadProgress percent={Math.floor(uploaded * 100)} />}
    </div>
  );
}

function UploadProgress({ percent }: { percent: number }) {
  return (
    <div role="progressbar" aria-label="Upload" aria-valuenow={percent}>
      <div className="h-1.5 overflow-hidden rounded-full bg-sunken">
        <div
          className="h-full rounded-full bg-accent motion-safe:transition-[width]"
          style={{ width: `${percent}%` }}
        />
      </div>
      <p className="mt-1.5 text-xs text-muted tabular-nums">
        {percent < 100 ? `Uploading… ${percent}%` : "Uploaded. Opening the zip…"}
      </p>
    </div>
  );
}

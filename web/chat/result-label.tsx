import type { Snapshot } from "valtio";
import type { TurnResult } from "../../worker/protocol/api/messages.ts";
import { countOf } from "../lib/format.ts";

const NAMED_FILES = 20;

export function ResultLabel({ result }: { result: Snapshot<TurnResult> }) {
  const { kind, version_id: version, files = [], made_by: madeBy } = result;
  if (kind !== "changed") return null;
  return (
    <>
      <span title={files.slice(0, NAMED_FILES).join("\n")} className="font-medium text-ink">
        {version !== undefined && `Version ${version} · `}
        {madeBy === "import" ? "Imported" : countOf(files.length, "file")}
      </span>
      {(madeBy === "direct_edit" || madeBy === "scenario" || madeBy === "specs") && <span>Made without a model</span>}
    </>
  );
}

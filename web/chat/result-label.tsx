import { Check } from "lucide-react";
import type { Snapshot } from "valtio";
import type { TurnResult } from "../../worker/protocol/messages.ts";
import { countOf } from "../lib/format.ts";
import { Badge } from "../ui/badge.tsx";

export function ResultLabel({ result }: { result: Snapshot<TurnResult> }) {
  const { kind, version_id: version, files = [], made_by: madeBy } = result;
  if (kind !== "changed" && kind !== "unchanged") return null;
  return (
    <div className="flex flex-wrap gap-1.5">
      {kind === "unchanged" ? (
        <Badge>No files changed</Badge>
      ) : (
        <>
          <span title={files.join("\n")} className="flex">
            <Badge tone="good">
              <Check className="size-3" />
              {version !== undefined && `Version ${version} · `}
              {countOf(files.length, "file")}
            </Badge>
          </span>
          {(madeBy === "direct_edit" || madeBy === "scenario") && <Badge>Made without a model</Badge>}
        </>
      )}
    </div>
  );
}

import type { Logger } from "pino";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import type { Finding } from "../check/check.ts";
import type { Judgement } from "../check/judge.ts";
import { resultsOf, shotsOf } from "../check/pictures/present.ts";
import { type PageShots, storePictures } from "../check/pictures/store-pictures.ts";
import type { BlobStore } from "../source/blob-store.ts";

const PART_IS_IGNORED = {
  status: "partial",
  summary: "Part of the change was not saved.",
  note: "Some files of this change are ignored, so the app was checked without them.",
} as const;

type Deps = { blobs: BlobStore; log: Logger; checking: { redact(text: string): string } };

/** A failure is only logged, because a change is still valid without its pictures. */
export async function storedPictures({ blobs, log }: Deps, shots: PageShots[], atLeastOne = false) {
  const pictures = await storePictures(blobs, shots, atLeastOne).catch((err) =>
    log.error({ err }, "Could not store pictures"),
  );
  return pictures?.length ? pictures : undefined;
}

/** Stores a finding's pictures. `verdictOf` completes its judgement, or a later one of the same change. */
export async function storeResults(
  deps: Deps,
  { findings }: Finding,
  { repairs = 0, isPartlyIgnored = false, isKept = true },
) {
  const [tests, pictures] = await Promise.all([
    resultsOf(findings?.tests ?? [], deps.blobs, deps.checking.redact),
    findings && isKept ? storedPictures(deps, shotsOf(findings), true) : undefined,
  ]);
  const verdictOf = (judgement: Judgement): Verdict => ({
    ...judgement,
    ...(judgement.status === "passed" && isPartlyIgnored && PART_IS_IGNORED),
    ...(tests.length > 0 && { tests }),
    repairs,
  });
  return { verdictOf, pictures };
}

import * as z from "zod";
import { PagePictures } from "../protocol/api/pictures.ts";
import { CheckRun } from "../protocol/api/project-checks.ts";
import { Verdict } from "../protocol/api/verdicts.ts";
import { jsonColumn } from "./stored.ts";

/** Reads NULL or an undecodable value as absent, so that one bad column cannot break the history or the log. */
export const orAbsent = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

/** A version's row holds its check in these columns. The log joins them in, and stores no copy. */
export const CheckColumns = z.object({
  verdict: orAbsent(jsonColumn(Verdict)),
  pictures: orAbsent(jsonColumn(z.array(PagePictures))),
  project_checks: orAbsent(jsonColumn(z.array(CheckRun))),
  check_revision: orAbsent(z.number()),
});

export const CHECK_COLUMNS = Object.keys(CheckColumns.shape).join(", ");

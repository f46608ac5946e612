import type { TestDraft } from "../../../worker/protocol/api/acceptance-tests.ts";
import type { Edit } from "./edits.ts";

/** A connection ties an existing file to one export of a file that the scenario adds. */
export type Connection = { file: string; name: string; from: string; edit: Edit };

/** The files to add are those under `files/` in the scenario's folder. */
export type Scenario = { summary: string; connections: Connection[]; tests: TestDraft[] };

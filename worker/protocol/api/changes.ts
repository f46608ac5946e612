import * as z from "zod";
import { Checkpoint } from "../host/checkpoints.ts";
import { ImportSource } from "./projects.ts";

export const MAX_SUBJECT_CHARS = 72;

export const Commit = z.hash("sha1");

/** Records what a version was made from, besides the version before it. */
export const Origin = z.object({
  /** This is the version that a restore or an undo targeted. */
  target: z.number().optional(),
  /** An undo took these corrections out with its target. */
  corrections: z.array(z.number()).optional(),
  source: ImportSource.optional(),
  /** This is the commit that an update merged. */
  upstream: Commit.optional(),
  /** Each of these commits holds what engineers had added to a pull request. An update or an adoption brought them. */
  team: z.array(Commit).optional(),
  /** The app became another direction, whose changes are these versions. */
  adopted: z.array(z.number()).optional(),
  /** The version came along with another direction. It is one of the changes, but the app was never at it. */
  is_foreign: z.boolean().optional(),
  /** These lock files could not be updated for the version's change of dependencies. */
  stale_locks: z.array(z.string()).optional(),
  /** The version's commit builds on these checkpoints, whose versions belong to another session. */
  ancestors: z.array(Checkpoint).optional(),
});
export type Origin = z.infer<typeof Origin>;

/** Says what a version is about. Other versions are named by their commits, which are the same in every session. */
export const Caption = z.object({
  /** Codex gave this title to the change as a whole. */
  title: z.string().optional(),
  corrects: Commit.optional(),
  /** The version takes the change that it corrects out of the app. */
  removes: z.boolean().optional(),
  /** The version adds the acceptance tests with these ids to the project, as specs. */
  specs: z.array(z.string()).optional(),
  /** The log has these two texts. They are kept here only in a session that lacks that log. */
  request: z.string().optional(),
  summary: z.string().optional(),
});
export type Caption = z.infer<typeof Caption>;

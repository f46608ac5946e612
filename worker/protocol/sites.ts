import * as z from "zod";
import { BlobRef, ProjectId } from "./checkpoints.ts";
import { NewDecision } from "./review.ts";

export const MAX_SITE_BYTES = 50 * 1024 ** 2;
export const MAX_SITE_FILES = 5_000;
/** For guests and demo accounts. */
export const TRIAL_SITE = { maxBytes: 10 * 1024 ** 2, days: 7 };

export const BuildOrder = z.object({ commit: z.hash("sha1"), project: ProjectId, maxBytes: z.int() });
export type BuildOrder = z.infer<typeof BuildOrder>;

/** Says where each file lies in one blob that holds them all. */
export const SiteIndex = z.object({
  content: z.uuid(),
  /** The path under which the build expects to be served. It ends in a slash. */
  base: z.string(),
  /** Whether one page draws every route. */
  isSinglePage: z.boolean(),
  files: z.array(z.object({ path: z.string(), offset: z.int(), size: z.int(), hash: z.hex(), isUtf8: z.boolean() })),
});
export type SiteIndex = z.infer<typeof SiteIndex>;

export const BuiltSite = z.object({
  index: BlobRef,
  content: BlobRef,
  bytes: z.int(),
  variables: z.array(z.string()).describe("The names of those whose values are in the files"),
});
export type BuiltSite = z.infer<typeof BuiltSite>;

export const BuildFailure = z.object({
  error: z.string().optional(),
  output: z.string().optional().describe("Of a build that failed, for Codex"),
});

export const BuildResult = z.union([
  BuiltSite.extend({ status: z.literal("ready") }),
  BuildFailure.extend({ status: z.enum(["failed", "needs_server"]) }),
]);
export type BuildResult = z.infer<typeof BuildResult>;

export const NEEDS_SERVER = "This app needs a server, so it cannot be built to files.";

/** A version, built to static files. */
export const Copy = BuildFailure.extend({
  status: z.enum(["building", "ready", "failed", "needs_server"]),
  url: z.string().nullable().describe("Opens for a day, for whoever knows it"),
  variables: BuiltSite.shape.variables.optional(),
}).meta({ id: "Copy" });
export type Copy = z.infer<typeof Copy>;

export const Publication = BuildFailure.extend({
  status: z.enum(["none", "building", "published", "failed"]).describe("Of the last request to publish"),
  url: z.string().nullable().describe("Set while a version is up, also while another builds or has failed"),
  version_id: z.number().nullable().describe("The one that is up"),
  expires_at: z.iso.datetime().nullable(),
  local_only: z.boolean(),
}).meta({ id: "Publication" });
export type Publication = z.infer<typeof Publication>;

export const VersionRef = z.object({ session_id: z.string().max(100), version_id: z.int().positive() });
export type VersionRef = z.infer<typeof VersionRef>;

export const Side = z.enum(["A", "B"]);
export type Side = z.infer<typeof Side>;

export const NewPreference = NewDecision.pick({ name: true, reviewer_id: true }).extend({ side: Side });
export type NewPreference = z.infer<typeof NewPreference>;

/** Two versions that a review link offers. One with no address is shown by its picture. */
export const Offer = z
  .object({
    options: z.array(z.object({ side: Side, url: z.string().nullable(), has_picture: z.boolean() })),
    preferences: z.array(z.object({ name: z.string(), side: Side })),
  })
  .meta({ id: "Offer" });
export type Offer = z.infer<typeof Offer>;

export const OwnOffer = z.object({ offer: Offer.extend({ versions: z.array(VersionRef) }).nullable() });

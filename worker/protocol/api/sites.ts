import * as z from "zod";
import { BlobRef } from "../host/checkpoints.ts";
import { NewDecision } from "./review.ts";

export const MAX_SITE_BYTES = 50 * 1024 ** 2;
export const MAX_SITE_FILES = 5_000;
/** These limits apply to guests and demo accounts. */
export const GUEST_SITE_LIMITS = { maxBytes: 10 * 1024 ** 2, days: 7 };

export const BuildRequest = z.object({ commit: z.hash("sha1"), maxBytes: z.int() });
export type BuildRequest = z.infer<typeof BuildRequest>;

/** The index says where each file lies in the one blob that holds them all. */
export const SiteIndex = z.object({
  content: z.uuid(),
  /** The build expects to be served under this path, which ends in a slash. */
  base: z.string(),
  /** This is true for a single-page app, where one page renders every route. */
  isSinglePage: z.boolean(),
  files: z.array(
    z.object({
      path: z.string(),
      offset: z.int(),
      size: z.int(),
      hash: z.hex(),
      isUtf8: z.boolean(),
      /** A public file is served unless the user chooses otherwise. */
      isPublic: z.boolean(),
    }),
  ),
});
export type SiteIndex = z.infer<typeof SiteIndex>;

/** This is the result of opening a built copy in the check's browser. */
export const FirstPage = z.object({
  status: z.enum(["works", "fails", "not_checked"]),
  detail: z.string().optional(),
  loaded: z.array(z.string()).describe("The files that it asked for"),
});
export type FirstPage = z.infer<typeof FirstPage>;

export const FIRST_PAGE_FAILS = "The first page of the built copy fails, so this version cannot be published.";

const Paths = z.array(z.string().max(1_000)).max(MAX_SITE_FILES);

/** These are the user's overrides of which files are published. They apply to later versions too. */
export const FileChoices = z.object({
  include: Paths.default([]).describe("Files to publish although no page refers to them"),
  exclude: Paths.default([]).describe("Files to keep back"),
});
export type FileChoices = z.infer<typeof FileChoices>;

export const isChosen = ({ include, exclude }: FileChoices, { path, isPublic }: { path: string; isPublic: boolean }) =>
  (isPublic || include.includes(path)) && !exclude.includes(path);

export const BuiltSite = z.object({
  firstPage: FirstPage,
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

/** A copy is a version that is built to static files. */
export const Copy = BuildFailure.extend({
  status: z.enum(["building", "ready", "failed", "needs_server"]),
  url: z.string().nullable().describe("Opens for a day, for whoever knows it"),
  variables: BuiltSite.shape.variables.optional(),
  first_page: FirstPage.optional(),
  files: z
    .array(z.object({ path: z.string(), is_public: z.boolean() }))
    .optional()
    .describe("All that was built. Of a plain site, only its pages and what they refer to are served"),
}).meta({ id: "Copy" });
export type Copy = z.infer<typeof Copy>;

export const Publication = BuildFailure.extend({
  status: z.enum(["none", "building", "published", "failed"]).describe("Of the last request to publish"),
  url: z.string().nullable().describe("Set while a version is up, also while another builds or has failed"),
  version_id: z.number().nullable().describe("The one that is up"),
  expires_at: z.iso.datetime().nullable(),
  local_only: z.boolean(),
  kept_url: z.string().optional().describe("The address that publishing will use again, while nothing is up"),
  files: FileChoices.optional(),
}).meta({ id: "Publication" });
export type Publication = z.infer<typeof Publication>;

export const VersionRef = z.object({ session_id: z.string().max(100), version_id: z.int().positive() });
export type VersionRef = z.infer<typeof VersionRef>;

export const Side = z.enum(["A", "B"]);
export type Side = z.infer<typeof Side>;

export const NewPreference = NewDecision.pick({ name: true, reviewer_id: true }).extend({ side: Side });
export type NewPreference = z.infer<typeof NewPreference>;

/** An offer is two versions that a reviewer chooses between. A version with no URL is shown as a picture. */
export const Offer = z
  .object({
    options: z.array(z.object({ side: Side, url: z.string().nullable(), has_picture: z.boolean() })),
    preferences: z.array(z.object({ name: z.string(), side: Side })),
  })
  .meta({ id: "Offer" });
export type Offer = z.infer<typeof Offer>;

export const OwnOffer = z.object({ offer: Offer.extend({ versions: z.array(VersionRef) }).nullable() });

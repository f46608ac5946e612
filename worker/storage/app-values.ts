import * as z from "zod";
import { KeptTest } from "../protocol/api/acceptance-tests.ts";
import { TestUser } from "../protocol/api/apps.ts";
import { Head } from "../protocol/api/export.ts";
import { Guidance, NO_GUIDANCE } from "../protocol/api/guidance.ts";
import { ImportSource } from "../protocol/api/projects.ts";
import { Checkpoint, StoredData } from "../protocol/host/checkpoints.ts";
import { DEFAULT_PROJECT_SETTINGS, OpenProjectSettings, ProjectSecrets } from "../protocol/host/launch.ts";
import { Credentials } from "../protocol/host/test-users.ts";
import { Stored } from "./stored.ts";
import { Sealed } from "./vault.ts";

/** The source is null until an import. Generated secrets derive from `seedId`, the id of the app's first session. */
const AppInfo = z.object({ source: ImportSource.nullable(), seedId: z.string() });

export const OpenSettings = OpenProjectSettings.omit({ source: true });
export type OpenSettings = z.infer<typeof OpenSettings>;

/** A fork of the starter or the demo copies these values. */
export type AppCopy = { guidance: Guidance; settings: OpenSettings; sealedSecrets: string | undefined };

const Base = z.object({ checkpoint: Checkpoint, title: z.string() });
export type Base = z.infer<typeof Base>;

export const appValues = (kv: SyncKvStorage) => ({
  /** The info is undefined before creation and after deletion. */
  info: new Stored(kv, "info", AppInfo.optional()),
  guidance: new Stored(kv, "guidance", Guidance.default(NO_GUIDANCE)),
  base: new Stored(kv, "base", Base.optional()),
  settings: new Stored(kv, "project-settings-1", OpenSettings.prefault(DEFAULT_PROJECT_SETTINGS)),
  secrets: new Sealed(kv, "project-secrets-1", ProjectSecrets),
  /** This is the latest commit of the branch that anyone has seen. */
  head: new Stored(kv, "head", Head.default(null)),
  apiKey: new Sealed(kv, "api-key", z.object({ key: z.string(), givenBy: z.string() })),
  testUsers: new Stored(kv, "test-users", z.array(TestUser).default([])),
  tests: new Stored(kv, "tests", z.array(KeptTest).default([])),
  /** These are the commits of the versions that any session has had merged, each with when that was seen. */
  merged: new Stored(kv, "merged-work", z.array(z.object({ commit: z.string(), seenAt: z.number() })).default([])),
  credentialsOf: (userId: string) => new Sealed(kv, `test-user-${userId}`, Credentials),
  /** New sessions start with this data, which holds the test users' accounts. */
  saved: new Stored(kv, "test-sign-in-saved", z.object({ at: z.number(), data: StoredData.optional() }).optional()),
});

import * as z from "zod";

/** A backup's file has this format. Every later release must restore it. */
export const BACKUP_FORMAT = 1;

export const IDS_PER_PAGE = 500;

/** A backup is made of units. Each needs only units of the kinds before its own. */
export const Kind = z.enum(["instance", "user", "app", "session"]);
export type Kind = z.infer<typeof Kind>;

export const UnitName = z.object({ kind: Kind, id: z.string().regex(/^[\w-]{1,100}$/) });
export type UnitName = z.infer<typeof UnitName>;

const Identifier = z.string().regex(/^[a-z_]+$/);
const Tables = z.record(Identifier, z.array(z.record(Identifier, z.union([z.string(), z.number(), z.null()]))));
export type Tables = z.infer<typeof Tables>;

export const FileKey = z.string().regex(/^(sessions|apps)\/[\w/-]+$/);

/** A unit is one thing at one instant: its rows in D1, its Durable Object, and the keys of its files in R2. */
export const Unit = z.object({
  rows: Tables,
  object: z.object({ steps: z.number(), tables: Tables, values: z.array(z.tuple([z.string(), z.unknown()])) }),
  files: z.array(FileKey),
  /** The app of a starter or a demo is not listed in D1. */
  needs: z.array(UnitName.extend({ isListed: z.boolean() })),
  /** This says what of it could not be backed up. */
  warning: z.string().optional(),
});
export type Unit = z.infer<typeof Unit>;

/** This says which instances can take a backup. The counts are of migrations, and each secret has a keyed hash. */
export const Origin = z.object({
  migrations: z.object({ database: z.number(), session: z.number() }),
  secrets: z.object({ AUTH_SECRET: z.string(), CREDENTIAL_SECRET: z.string() }),
});
export type Origin = z.infer<typeof Origin>;

export const Header = Origin.extend({ id: z.uuid(), createdAt: z.iso.datetime() });
export type Header = z.infer<typeof Header>;

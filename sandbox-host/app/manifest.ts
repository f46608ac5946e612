import * as z from "zod";

const Table = z.record(z.string(), z.string()).catch({});
const Text = z.string().optional().catch(undefined);

/** These are the parts of a package.json that we read. A field of the wrong type counts as absent, as for npm. */
export const Manifest = z.object({
  name: Text,
  version: Text,
  main: Text,
  packageManager: Text,
  engines: z.object({ node: Text }).optional().catch(undefined),
  devEngines: z
    .object({ packageManager: z.object({ name: z.string(), version: z.string() }) })
    .optional()
    .catch(undefined),
  bin: z.union([z.string(), Table]).optional(),
  workspaces: z.unknown().optional(),
  scripts: Table,
  dependencies: Table,
  devDependencies: Table,
  optionalDependencies: Table,
  peerDependencies: Table,
  overrides: z.unknown().optional(),
  resolutions: z.unknown().optional(),
  pnpm: z.unknown().optional(),
  prisma: z.object({ seed: Text }).optional().catch(undefined),
  proxy: Text,
  husky: z.object({ hooks: Table }).optional().catch(undefined),
  "simple-git-hooks": Table.optional(),
  prettier: z.unknown().optional(),
});
export type Manifest = z.infer<typeof Manifest>;

export const dependenciesOf = (manifest?: Manifest) => ({ ...manifest?.dependencies, ...manifest?.devDependencies });

export function parseManifest(text: string): Manifest | undefined {
  try {
    // Trimming also drops a byte-order mark.
    return Manifest.parse(JSON.parse(text.trim()));
  } catch {
    return undefined;
  }
}

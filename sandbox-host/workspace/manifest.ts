import * as z from "zod";

const Table = z.record(z.string(), z.string()).catch({});

/** The parts of a package.json that we read. A field of the wrong type counts as absent, as it does for npm. */
export const Manifest = z.object({
  name: z.string().optional().catch(undefined),
  version: z.string().optional().catch(undefined),
  bin: z.union([z.string(), Table]).optional(),
  scripts: Table,
  dependencies: Table,
  devDependencies: Table,
  optionalDependencies: Table,
});
export type Manifest = z.infer<typeof Manifest>;

export function parseManifest(text: string | undefined): Manifest | undefined {
  try {
    return Manifest.parse(JSON.parse(text?.trim() ?? ""));
  } catch {
    return undefined;
  }
}

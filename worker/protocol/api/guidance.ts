import * as z from "zod";

export const MAX_NOTES_CHARS = 8_000;
const MAX_PROTECTED_PATHS = 100;

/** Normalises a path as people type it: `billing/`, `./src/billing`, `src\billing`, `"*.sql"`. */
const ProtectedPath = z
  .string()
  .max(500)
  .transform((typed) =>
    typed
      .trim()
      .replace(/^["'`“‘](.*)["'`”’]$/, "$1")
      .normalize("NFC")
      .replace(/[\\/]+/g, "/")
      .replace(/^\.(\/|$)/, "/"),
  )
  .refine(
    (path) => !path.split("/").includes("..") && !/\p{Cc}/u.test(path),
    "protected_paths: Each entry is one file or folder inside the project, such as billing/.",
  );

/** A field that is left out stays as it is. */
export const UpdateGuidance = z.object({
  notes: z.string().trim().max(MAX_NOTES_CHARS).nullish().describe("Standing instructions for Codex"),
  protected_paths: z
    .array(ProtectedPath)
    .max(MAX_PROTECTED_PATHS)
    .transform((paths) => [...new Set(paths.filter(Boolean))])
    .nullish()
    .describe(
      "Files and folders that no request may change, at any depth unless they start with `/`. `*` is a wildcard",
    ),
});

export const Guidance = z.object({ notes: z.string(), protected_paths: z.array(z.string()) });
export type Guidance = z.infer<typeof Guidance>;

export const NO_GUIDANCE: Guidance = { notes: "", protected_paths: [] };

/** A null value empties its field. */
export const toGuidanceChange = ({ notes, protected_paths }: z.output<typeof UpdateGuidance>): Partial<Guidance> => ({
  notes: notes === null ? "" : notes,
  protected_paths: protected_paths === null ? [] : protected_paths,
});

export const changedGuidance = (old: Guidance, { notes, protected_paths }: Partial<Guidance>): Guidance => ({
  notes: notes ?? old.notes,
  protected_paths: protected_paths ?? old.protected_paths,
});

const MAX_STEM_CHARS = 60;

/** Turns a session's title into a name for a file or a repository. */
export const fileStem = (title: string) =>
  title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, MAX_STEM_CHARS)
    .replace(/^-|-$/g, "") || "app";

const MAX_STEM_CHARS = 60;

/** A session's title as the name of a file or a repository. */
export const fileStem = (title: string) =>
  title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, MAX_STEM_CHARS)
    .replace(/^-|-$/g, "") || "app";

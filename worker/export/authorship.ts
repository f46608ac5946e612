import type { CommitAuthor } from "../protocol/api/export.ts";
import type { Author } from "../protocol/api/team.ts";
import { commitMessage } from "./description.ts";

/** Guests and demo accounts have no email address. Angle brackets would end a name early in a commit trailer. */
export const asCommitAuthor = ({ name, email = "guest@example.invalid" }: Author): CommitAuthor => ({
  name: name.replace(/[<>]/g, ""),
  email,
});

/** The exporter's own changes, and those of authors with no email, are credited to the exporter's identity. */
export const creditedAuthor = (author: Author | undefined, exporter: Author) =>
  author?.email && author.id !== exporter.id ? author : exporter;

/** Describes one commit for several changes. The first author is its author, and the rest are co-authors. */
export function commitMetadata(
  changes: { title: string; author?: Author | undefined }[],
  exporter: Author,
  subject?: string,
) {
  const all = changes.map(({ author }) => creditedAuthor(author, exporter));
  const [first = exporter, ...others] = new Map(all.map((author) => [author.id, author])).values();
  const trailers = others.map(asCommitAuthor).map(({ name, email }) => `Co-authored-by: ${name} <${email}>`);
  return {
    author: asCommitAuthor(first),
    message: [commitMessage(changes, subject), trailers.join("\n")].join("\n\n").trim(),
  };
}

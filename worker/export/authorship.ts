import type { CommitAuthor } from "../protocol/export.ts";
import type { Author } from "../protocol/team.ts";
import { commitMessage } from "./description.ts";

/** Guests and demo accounts have no address of their own. A name must not end early in a trailer. */
export const asCommitAuthor = ({ name, email = "guest@example.invalid" }: Author): CommitAuthor => ({
  name: name.replace(/[<>]/g, ""),
  email,
});

/** The exporter's own changes go under the name by which the destination knows them. */
export const creditedAuthor = (author: Author | undefined, exporter: Author) =>
  author?.email && author.id !== exporter.id ? author : exporter;

/** One commit for several changes: by whoever made the first, with the others named as GitHub reads them. */
export function signed(changes: { title: string; author?: Author | undefined }[], exporter: Author, subject?: string) {
  const all = changes.map(({ author }) => creditedAuthor(author, exporter));
  const [first = exporter, ...others] = new Map(all.map((author) => [author.id, author])).values();
  const trailers = others.map(asCommitAuthor).map(({ name, email }) => `Co-authored-by: ${name} <${email}>`);
  return {
    author: asCommitAuthor(first),
    message: [commitMessage(changes, subject), trailers.join("\n")].join("\n\n").trim(),
  };
}

import { env } from "cloudflare:workers";
import * as z from "zod";
import { jsonColumn, select } from "../storage/stored.ts";

const MAX_NAME_CHARS = 60;

const Named = z.object({ name: z.string() });
const OldComment = z.looseObject({
  id: z.string(),
  name: z.string(),
  text: z.string(),
  sent: z.boolean().optional(),
  replies: z.array(z.looseObject({ name: z.string(), is_member: z.boolean().optional() })).optional(),
});
const OldDecisions = z.array(z.tuple([z.string(), Named])).default([]);

/** Everyone who is or was a member, as far as the app and the session's own records say. */
async function memberNames(
  { sql, kv }: DurableObjectStorage,
  sessionId: string,
  comments: z.infer<typeof OldComment>[],
) {
  const { results } = await env.DB.prepare(
    `SELECT coalesce(full_name, email, 'Guest') AS name FROM users, sessions WHERE sessions.id = ?
      AND (users.id = sessions.user_id OR users.id IN (SELECT user_id FROM app_members WHERE app_id = sessions.app_id))`,
  )
    .bind(sessionId)
    .all();
  const authors = `SELECT DISTINCT extras ->> '$.author.name' AS name FROM messages WHERE json_valid(extras) AND name IS NOT NULL`;
  const named = [
    ...Named.array().parse(results),
    ...select(sql, Named, authors),
    ...comments.flatMap(({ replies = [] }) => replies.filter(({ is_member }) => is_member)),
    ...OldDecisions.parse(kv.get("review-decisions")).flatMap(([id, decision]) =>
      id.startsWith("member ") ? decision : [],
    ),
  ];
  return new Set(named.map(({ name }) => name.slice(0, MAX_NAME_CHARS)));
}

/**
 * Format 2 did not record whether a member wrote a comment. One under a member's name or an email address stays in the
 * team, without being vouched for as a member's. The texts that an open link has shown stay shown.
 */
export async function separateTeamFromReviewers(storage: DurableObjectStorage, sessionId: string) {
  const { sql, kv } = storage;
  const row = z.object({ comment: jsonColumn(OldComment) });
  const comments = select(sql, row, "SELECT comment FROM comments").map(({ comment }) => comment);
  const members = comments.length > 0 ? await memberNames(storage, sessionId, comments) : new Set();

  const requestsFor = ({ name, text }: z.infer<typeof OldComment>) =>
    select(
      sql,
      z.object({ id: z.string() }),
      "SELECT id FROM messages WHERE role = 'user' AND instr(content, ?) = 1 AND instr(content, ?) > 0",
      `A reviewer, “${name}”, commented on `,
      text.replace(/^/gm, "> "),
    ).map(({ id }) => id);

  return () => {
    for (const { sent, ...comment } of comments) {
      const team_only = members.has(comment.name) || /\S@\S+\./.test(comment.name) || undefined;
      const migrated = { ...comment, team_only, requestIds: sent ? requestsFor(comment) : undefined };
      sql.exec("UPDATE comments SET comment = ? WHERE id = ?", JSON.stringify(migrated), comment.id);
    }
    if (kv.get("review-grant")) sql.exec("INSERT INTO review_texts SELECT id, NULL, 1 FROM versions");
  };
}

/** Comments keep the numbers that their positions gave them. */
export function numberComments({ sql, kv }: DurableObjectStorage) {
  const counts = { team: 0, shared: 0 };
  const query = "SELECT id, comment ->> 'team_only' AS team_only FROM comments ORDER BY rowid";
  for (const { id, team_only } of sql.exec(query).toArray()) {
    const number = ++counts[team_only ? "team" : "shared"];
    sql.exec("UPDATE comments SET comment = json_set(comment, '$.number', ?) WHERE id = ?", number, id);
  }
  kv.put("comment-counts", counts);
}

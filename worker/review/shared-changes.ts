import { eq } from "drizzle-orm";
import { db } from "../db/client.ts";
import { apps, sessions } from "../db/schema.ts";
import { splitNotes } from "../protocol/api/messages.ts";
import { type ChangeText, type ChangeToShare, ReviewedChange } from "../protocol/api/review.ts";
import type { Verdict } from "../protocol/api/verdicts.ts";
import { AppError } from "../protocol/common/errors.ts";
import { displayStatus, verdictText } from "../protocol/common/verdict-text.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { ReviewTexts } from "../storage/review-texts.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Sharing } from "./sharing.ts";

type Deps = {
  sessionId: string;
  texts: ReviewTexts;
  sharing: Pick<Sharing, "token">;
  comments: Pick<CommentStore, "settings">;
  history: Pick<VersionHistory, "startId" | "viewOf" | "upTo">;
  log: Pick<MessageLog, "changesAfter">;
};

const UNNAMED_TEST = "An earlier test";

/** A later change reruns or replaces a hidden change's tests, whose titles and steps would reveal it. */
function withoutTests<Shown extends Pick<Verdict, "tests" | "summary" | "note">>(
  verdict: Shown,
  titles: string[],
): Shown {
  const isHidden = (title: string) => titles.includes(title);
  const unlessTelling = (text: string | undefined) =>
    titles.some((title) => text?.includes(`“${title.replace(/\.$/, "")}`)) ? undefined : text;
  return {
    ...verdict,
    summary: unlessTelling(verdict.summary),
    note: unlessTelling(verdict.note),
    tests: verdict.tests?.map((test) =>
      !test.is_new && isHidden(test.title)
        ? { ...test, title: UNNAMED_TEST, note: undefined, steps: [] }
        : { ...test, replaces: test.replaces?.map((title) => (isHidden(title) ? UNNAMED_TEST : title)) },
    ),
  };
}

/** Decides what reviewers are told about a session's work. */
export class SharedChanges {
  constructor(private readonly deps: Deps) {}

  /** If the session's title came from a request, reviewers see the app's name instead. */
  async title(): Promise<string> {
    const { sessionId, texts, history } = this.deps;
    const chosen = texts.title.get();
    if (chosen !== undefined) return chosen;
    const { title = "", appName } =
      (await db()
        .select({ title: sessions.title, appName: apps.name })
        .from(sessions)
        .leftJoin(apps, eq(apps.id, sessions.appId))
        .where(eq(sessions.id, sessionId))
        .get()) ?? {};
    const isRequest = history.upTo().some((version) => version.made_by && title.startsWith(version.title));
    return isRequest ? (appName ?? "") : title;
  }

  /** Lists the changes oldest first. While a link is active, a new change is hidden until a member has seen it. */
  forMembers(): ChangeToShare[] {
    const { history, log, comments, texts, sharing } = this.deps;
    const { shows_pictures } = comments.settings.get();
    const choices = texts.choices();
    return log.changesAfter(history.startId()).flatMap((reply) => {
      const { version_id, made_by, verdict, pictures = [] } = reply.result ?? {};
      if (version_id === undefined) return [];
      const choice = choices.get(version_id);
      const view = history.viewOf(version_id);
      // Typed values and errors from an editor's preview are as private as pictures, so they are hidden together.
      const steps = view?.steps.filter(({ action }) => shows_pictures || action !== "fill");
      const bareVerdict = verdict && {
        ...verdict,
        status: displayStatus(verdict),
        summary: verdict.summary && verdictText(verdict).summary,
        later_error: undefined,
        tests: verdict.tests?.map((test) => ({ ...test, note: undefined, steps: [] })),
      };
      // Decoding drops the fields that only the team may see.
      const change = ReviewedChange.parse({
        version_id,
        summary: choice?.text ?? splitNotes(reply).text,
        made_by,
        verdict: shows_pictures ? verdict : bareVerdict,
        pictures: shows_pictures ? pictures : [],
        view: view && { ...view, steps },
        created_at: reply.created_at,
      });
      const isNew = !choice && sharing.token !== undefined;
      return { ...change, is_shown: choice?.is_shown ?? !isNew, is_new: isNew };
    });
  }

  /** A hidden change keeps only its status, because its pictures, view and verdict details would all reveal it. */
  forReviewers(): ReviewedChange[] {
    const changes = this.forMembers();
    const hidden = changes.flatMap(({ is_shown, verdict }) => (is_shown ? [] : (verdict?.tests ?? [])));
    const hiddenTitles = hidden.filter(({ is_new }) => is_new).map(({ title }) => title);
    return changes.map(({ is_shown, is_new, ...change }) => {
      if (is_shown) return { ...change, verdict: change.verdict && withoutTests(change.verdict, hiddenTitles) };
      const { version_id, made_by, created_at } = change;
      const verdict = change.verdict && { status: displayStatus(change.verdict), pages: [], repairs: 0 };
      return { version_id, made_by, created_at, verdict, summary: "", pictures: [] };
    });
  }

  choose(versionId: number, { summary, is_shown }: ChangeText) {
    const { texts } = this.deps;
    const change = this.forMembers().find(({ version_id }) => version_id === versionId);
    if (!change) throw new AppError("not_found", `Version ${versionId} is not among the changes for review.`);
    texts.choose(versionId, summary ?? texts.choices().get(versionId)?.text ?? null, is_shown ?? change.is_shown);
  }

  /** Freezes the title and releases the texts that the member has seen. It runs before a link is made. */
  async release(lastSeenId = Number.MAX_SAFE_INTEGER) {
    const { texts } = this.deps;
    texts.title.set(await this.title());
    const choices = texts.choices();
    for (const { version_id } of this.forMembers())
      if (version_id <= lastSeenId && !choices.has(version_id)) texts.choose(version_id, null, true);
  }
}

import { eq } from "drizzle-orm";
import type { Change, Changes } from "../changes/changes.ts";
import { jointVerdict } from "../changes/joint-verdict.ts";
import { db } from "../db/client.ts";
import { apps, sessions } from "../db/schema.ts";
import { isoTime } from "../lib/time.ts";
import { type PagePictures, showsChange } from "../protocol/api/pictures.ts";
import { type ChangeText, type ChangeToShare, ReviewedChange } from "../protocol/api/review.ts";
import type { Verdict } from "../protocol/api/verdicts.ts";
import { AppError } from "../protocol/common/errors.ts";
import { displayStatus, verdictText } from "../protocol/common/verdict-text.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { ReviewTexts } from "../storage/review-texts.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Sharing } from "./sharing.ts";

type Deps = {
  sessionId: string;
  texts: ReviewTexts;
  sharing: Pick<Sharing, "token">;
  comments: Pick<CommentStore, "settings">;
  history: Pick<VersionHistory, "upTo" | "checkOf">;
  changes: Pick<Changes, "list">;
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

/** Shows the page from before the change beside the page after its last correction. */
function jointPictures(parts: PagePictures[][]): PagePictures[] {
  const pages = new Map<string, PagePictures>();
  for (const page of parts.flat()) {
    const first = pages.get(page.path);
    if (!first || !showsChange(first)) pages.set(page.path, page);
    else if (first.width === page.width && first.height === page.height)
      pages.set(page.path, { ...first, after: page.after, regions: [...first.regions, ...page.regions] });
    else if (showsChange(page)) pages.set(page.path, page);
  }
  return [...pages.values()];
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
    const isRequest = history
      .upTo()
      .some((version) => version.made_by && title.startsWith(version.caption?.title ?? version.title));
    return isRequest ? (appName ?? "") : title;
  }

  /** Lists each version of the changes. While a link is active, a new one is hidden until a member has seen it. */
  forMembers(): ChangeToShare[] {
    const { changes } = this.deps;
    return changes.list().flatMap((change) => this.versionsOf(change));
  }

  /** A hidden version keeps only its status, because its pictures, view and verdict details would all reveal it. */
  forReviewers(): ReviewedChange[] {
    const changes = this.deps.changes.list().map((change) => this.versionsOf(change));
    const hidden = changes.flat().flatMap(({ is_shown, verdict }) => (is_shown ? [] : (verdict?.tests ?? [])));
    const hiddenTitles = hidden.filter(({ is_new }) => is_new).map(({ title }) => title);
    const verdictOf = ({ verdict, is_shown }: ChangeToShare) =>
      verdict &&
      (is_shown ? withoutTests(verdict, hiddenTitles) : { status: displayStatus(verdict), pages: [], repairs: 0 });
    return changes.flatMap((versions) => {
      const [first, last] = [versions[0], versions.at(-1)];
      if (!first || !last) return [];
      const shown = versions.filter(({ is_shown }) => is_shown);
      const earlier = versions.slice(0, -1).map(({ version_id }) => version_id);
      return {
        version_id: last.version_id,
        earlier_version_ids: earlier.length > 0 ? earlier : undefined,
        title: shown.length === versions.length && shown.every(({ title }) => title) ? first.title : undefined,
        made_by: first.made_by,
        created_at: last.created_at,
        summary: shown.flatMap(({ summary }) => summary || []).join("\n\n"),
        verdict: jointVerdict(versions.map((version) => ({ id: version.version_id, verdict: verdictOf(version) }))),
        pictures: jointPictures(shown.map(({ pictures }) => pictures)),
        view: shown.find(({ view }) => view)?.view,
      };
    });
  }

  choose(versionId: number, { summary, is_shown }: ChangeText) {
    const { texts } = this.deps;
    const change = this.forMembers().find(({ version_id }) => version_id === versionId);
    if (!change) throw new AppError("not_found", `Version ${versionId} is not among the changes for review.`);
    texts.choose(versionId, summary ?? texts.choices().get(versionId)?.text ?? null, is_shown ?? change.is_shown);
  }

  /** Freezes the title and releases the texts that the member has seen. One that they have hidden stays so. */
  async release(isSeen: (versionId: number) => boolean) {
    const { texts } = this.deps;
    texts.title.set(await this.title());
    const choices = texts.choices();
    for (const { version_id } of this.forMembers())
      if (isSeen(version_id) && !choices.has(version_id)) texts.choose(version_id, null, true);
  }

  private versionsOf({ id: firstId, title, versions }: Change): ChangeToShare[] {
    const { history, comments, texts, sharing } = this.deps;
    const { shows_pictures } = comments.settings.get();
    const choices = texts.choices();
    return versions.map(({ id, summary, subject, made_by, verdict, view, created_at }) => {
      const choice = choices.get(id);
      // Typed values and errors from an editor's preview are as private as pictures, so they are hidden together.
      const steps = view?.steps.filter(({ action }) => shows_pictures || action !== "fill");
      const bareVerdict = verdict && {
        ...verdict,
        status: displayStatus(verdict),
        summary: verdict.summary && verdictText(verdict).summary,
        later_error: undefined,
        tests: verdict.tests?.map((test) => ({ ...test, note: undefined, steps: [] })),
      };
      const text = summary || subject;
      // Decoding drops the fields that only the team may see.
      const change = ReviewedChange.parse({
        version_id: id,
        // The title would give away what a member has taken out of the text.
        title: (choice?.text ?? text) === text ? title : undefined,
        summary: choice?.text ?? text,
        made_by: made_by ?? undefined,
        verdict: shows_pictures ? verdict : bareVerdict,
        pictures: (shows_pictures && history.checkOf(id)?.pictures) || [],
        view: view && { ...view, steps },
        created_at: isoTime(created_at),
      });
      const isNew = !choice && sharing.token !== undefined;
      const corrects = id === firstId ? undefined : firstId;
      return { ...change, corrects, is_shown: choice?.is_shown ?? !isNew, is_new: isNew };
    });
  }
}

import { buffer } from "node:stream/consumers";
import { html, raw } from "hono/html";
import { streamOf } from "../lib/streams.ts";
import { nameElement } from "../protocol/api/elements.ts";
import { withoutMarks } from "../protocol/api/messages.ts";
import { openingSplit, type PagePictures, PICTURE_TYPE, pageLabel, showsChange } from "../protocol/api/pictures.ts";
import {
  type Comment,
  type Decisions,
  decisionText,
  type ReviewedChange,
  signature,
  versionsLabel,
} from "../protocol/api/review.ts";
import { checklistLines, verdictText } from "../protocol/common/verdict-text.ts";
import { readBlob } from "../storage/blobs.ts";
import styles from "./review-file.css?raw";

type Contents = Decisions & { title: string; introduction: string; changes: ReviewedChange[]; comments: Comment[] };

const SLIDER = `addEventListener("input", ({ target }) => target.parentNode.style.setProperty("--split", target.value + "%"))`;

const day = (time: string | number) => new Date(time).toLocaleDateString("en", { dateStyle: "long", timeZone: "UTC" });

const plainSummary = ({ summary, made_by }: ReviewedChange) => (made_by === "codex" ? withoutMarks(summary) : summary);

/** Returns nothing for a missing picture, which must not abort the download. */
async function dataAddress(sessionId: string, id: string | null) {
  const bytes = id && (await buffer(readBlob(sessionId, { id, parts: 1 })).catch(() => undefined));
  return bytes && `data:${PICTURE_TYPE};base64,${bytes.toString("base64")}`;
}

async function comparison(sessionId: string, page: PagePictures) {
  const { path, width, height, regions } = page;
  const [before, after] = await Promise.all([page.before, page.after].map((id) => dataAddress(sessionId, id)));
  if (!after) return "";
  const split = openingSplit(page);
  const marks = regions.map(
    (box) => html`<rect x="${box.x}" y="${box.y}" width="${box.width}" height="${box.height}"/>`,
  );
  const slider =
    before &&
    html`<img class="before" src="${before}" alt="${path} before the change"><span class="tag left">Before</span>
      <span class="line"></span><input type="range" value="${split}" aria-label="Compare ${path} before and after">`;
  return html`<figure><figcaption>${pageLabel(path)}</figcaption>
    <div class="compare" style="--split: ${split}%; max-width: ${width}px">
      <img src="${after}" alt="${path} after the change"><span class="tag">After</span>${slider}
      <svg viewBox="0 0 ${width} ${height}" aria-hidden="true">${marks}</svg>
    </div></figure>`;
}

function verdictLine({ verdict, summary }: ReviewedChange) {
  if (!verdict) return "";
  const { headline, summary: line } = verdictText(verdict, summary);
  return html`<p class="facts"><strong>${headline}</strong>${line && ` · ${line}`}</p>
    ${checklistLines(verdict).map((item) => html`<p class="facts">${item}</p>`)}`;
}

function commentCard(comment: Comment) {
  const { text, element, page_path, version_id, resolved, replies = [], created_at } = comment;
  const facts = [element && nameElement(element), pageLabel(page_path), `Version ${version_id}`, day(created_at)];
  return html`<article><h3>${signature(comment)} ${resolved && html`<span class="resolved">Resolved</span>`}</h3>
    <p class="text">${text}</p><p class="facts">${facts.filter(Boolean).join(" · ")}</p>
    ${replies.map((reply) => html`<p class="text"><strong>${signature(reply)}:</strong> ${reply.text}</p>`)}</article>`;
}

async function* pieces(sessionId: string, contents: Contents) {
  const { introduction, changes, comments, decisions, version_id } = contents;
  const title = contents.title || "Changes";
  const nonce = crypto.randomUUID();
  yield html`<!doctype html><html lang="en"><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'">
    <title>${title}: review</title><style>${raw(styles)}</style><script nonce="${nonce}">${raw(SLIDER)}</script>
    <main><h1>${title}</h1><p class="facts">A review from reshape, saved on ${day(Date.now())}</p>
    ${introduction && html`<p class="text">${introduction}</p>`}
    ${decisions.map((decision) => html`<p><strong>${signature(decision)}</strong> ${decisionText(decision, version_id)}.</p>`)}
    <h2>Changes (${changes.length})</h2>`;
  for (const change of changes) {
    const versions = versionsLabel([...(change.earlier_version_ids ?? []), change.version_id]);
    yield html`<article><h3>${change.title ? `${change.title} (${versions.toLowerCase()})` : versions} <span class="facts">${day(change.created_at)}</span></h3>
      <p class="text">${plainSummary(change)}</p>${verdictLine(change)}`;
    for (const page of change.pictures.filter(showsChange)) yield comparison(sessionId, page);
    yield "</article>";
  }
  yield html`<h2>Comments (${comments.length})</h2>`;
  yield* comments.map(commentCard);
  yield "</main></html>";
}

/** The file is streamed, so that only one page's pictures are ever in memory. */
export function reviewFile(sessionId: string, contents: Contents): Response {
  const name = ["review", ...(contents.title.toLowerCase().match(/[a-z\d]+/g) ?? [])].join("-").slice(0, 60);
  return new Response(streamOf(pieces(sessionId, contents)), {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-disposition": `attachment; filename="${name}.html"`,
      "content-security-policy": "sandbox",
      "cache-control": "no-store",
    },
  });
}

import { getMimeType } from "hono/utils/mime";
import type { Locator, Page } from "playwright-core";
import * as z from "zod";
import type { TestStep } from "../../../worker/protocol/api/acceptance-tests.ts";
import { fetchAsPage } from "../../sandbox/inside/browser-controls.mjs";
import { imageLibrary } from "../pictures/store-pictures.ts";
import { locate } from "./locate.ts";

const ACTION = { timeout: 5_000, noWaitAfter: true };
const REQUEST_TIMEOUT_MS = 10_000;
const MAX_BODY_CHARS = 1024 ** 2;

const Reply = z.object({ status: z.number(), body: z.string(), redirectedTo: z.string() });

/** The step's message says why it did not work. */
export class StepFailure extends Error {}

/** Returns the label and the kind of the element that a step acts on, if it has one. */
export function subjectOf(step: TestStep): [string, "control" | "field"] | undefined {
  if ("type" in step) return [step.type, "field"];
  if ("choose" in step) return [step.choose, "field"];
  if ("click" in step) return [step.click, "control"];
  if ("press" in step) return step.on === undefined ? undefined : [step.on, "control"];
  const { hover, drag, download, upload } = { hover: "", drag: "", download: "", upload: "", ...step };
  const label = hover || drag || download || upload;
  return label ? [label, "control"] : undefined;
}

/** The page itself asks, so that the request has its cookies and falls under the same rules as its own. */
async function fetchIn(page: Page, address: string, init: { method?: string; headers: object; body?: string }) {
  const reply = page.evaluate(fetchAsPage, { address, init, timeoutMs: REQUEST_TIMEOUT_MS, maxChars: MAX_BODY_CHARS });
  return Reply.parse(await reply.catch(() => Promise.reject(new StepFailure("no answer came"))));
}

async function request(page: Page, step: Extract<TestStep, { request: string }>, credentials: Record<string, string>) {
  const { method, json, form } = step;
  const type = form ? "application/x-www-form-urlencoded" : "application/json";
  const sent = form ? `${new URLSearchParams(form)}` : json && JSON.stringify(json);
  const headers = { ...credentials, ...(sent && { "content-type": type }) };
  const { status, body, redirectedTo } = await fetchIn(page, step.request, { method, headers, body: sent });
  // A page cannot see which kind of redirect it has followed.
  const isAsExpected = step.status >= 300 && step.status < 400 ? redirectedTo !== "" : status === step.status;
  const how = redirectedTo ? ` after a redirect to ${redirectedTo}` : `: “${body.slice(0, 200).toWellFormed()}”`;
  if (!isAsExpected) throw new StepFailure(`it answered ${status}${how}`);
  if (step.lacks !== undefined && body.includes(step.lacks)) throw new StepFailure(`it holds “${step.lacks}”`);
  requireText(body, step.contains);
}

function requireText(body: string, wanted: string | undefined) {
  if (wanted !== undefined && !body.includes(wanted))
    throw new StepFailure(`it holds “${body.slice(0, 200).toWellFormed()}”`);
}

async function fileOf({ name, text = "Example text" }: Extract<TestStep, { upload: string }>) {
  const mimeType = getMimeType(name.toLowerCase())?.replace(/;.*/, "") ?? "application/octet-stream";
  const format = z.enum(["png", "jpeg", "webp", "gif"]).safeParse(mimeType.replace("image/", "")).data;
  const picture = { create: { width: 256, height: 256, channels: 3, background: "#5546e8" } } as const;
  const buffer = format ? await (await imageLibrary())(picture).toFormat(format).toBuffer() : Buffer.from(text);
  return { name, mimeType, buffer };
}

async function choose(page: Page, list: Locator, option: string) {
  if ((await list.and(page.locator("select")).count()) > 0) return list.selectOption(option, ACTION);
  await list.click(ACTION);
  await page.getByRole("option", { name: option }).first().click(ACTION);
}

/** Takes a step that is no navigation. `element` is its subject, and `headers` say who the page is. */
export async function act(page: Page, step: TestStep, element: Locator | undefined, headers: Record<string, string>) {
  if ("request" in step) return request(page, step, headers);
  if ("wait" in step) return page.waitForTimeout(1_000 * step.wait);
  if ("press" in step) return element ? element.press(step.press, ACTION) : page.keyboard.press(step.press);
  if (!element) return;
  if ("click" in step) return element.click(ACTION);
  if ("hover" in step) return element.hover(ACTION);
  if ("type" in step) return element.fill(step.text, ACTION);
  if ("choose" in step) return choose(page, element, step.option);
  if ("drag" in step) {
    const target = await locate(page, step.to, {}, "control");
    if (!target) throw new StepFailure(`“${step.to}” is not on the page`);
    return element.dragTo(target, { ...ACTION, steps: 10 });
  }
  if ("upload" in step) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser", ACTION), element.click(ACTION)]);
    return chooser.setFiles(await fileOf(step), ACTION);
  }
  if ("download" in step) {
    const started = page.waitForEvent("download", ACTION).catch(() => undefined);
    await element.click(ACTION);
    const download = await started;
    if (!download) throw new StepFailure("no download began");
    // The browser may write nothing of the host's, so the file is asked for again.
    if (step.contains !== undefined)
      requireText((await fetchIn(page, download.url(), { headers })).body, step.contains);
  }
}

import { getMimeType } from "hono/utils/mime";
import type { Locator, Page } from "playwright-core";
import * as z from "zod";
import type { TestStep } from "../../../worker/protocol/api/acceptance-tests.ts";
import { imageLibrary } from "../pictures/store-pictures.ts";
import { locate } from "./locate.ts";

const ACTION = { timeout: 5_000, noWaitAfter: true };
const REQUEST_TIMEOUT_MS = 10_000;
const MAX_BODY_CHARS = 1024 ** 2;

const Reply = z.object({ status: z.number(), body: z.string() });

/** The step's message says why it did not work. */
export class StepFailure extends Error {}

/** Returns the label and the kind of the element that a step acts on, if it has one. */
export function subjectOf(step: TestStep): [string, "control" | "field"] | undefined {
  if ("type" in step) return [step.type, "field"];
  if ("choose" in step) return [step.choose, "field"];
  if ("press" in step) return step.on === undefined ? undefined : [step.on, "control"];
  const { click, hover, drag, download, upload } = {
    click: "",
    hover: "",
    drag: "",
    download: "",
    upload: "",
    ...step,
  };
  const label = click || hover || drag || download || upload;
  return label ? [label, "control"] : undefined;
}

/** The page itself asks, so that the request has its cookies and falls under the same rules as its own. */
async function fetchIn(page: Page, address: string, init: { method?: string; headers?: object; body?: string }) {
  const script = `fetch(${JSON.stringify(address)}, { ...${JSON.stringify(init)}, signal: AbortSignal.timeout(${REQUEST_TIMEOUT_MS}) })
    .then(async (reply) => ({ status: reply.status, body: (await reply.text()).slice(0, ${MAX_BODY_CHARS}) }))`;
  return Reply.parse(await page.evaluate(script).catch(() => Promise.reject(new StepFailure("no answer came"))));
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
  if ("request" in step) {
    const json = step.json && {
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(step.json),
    };
    const { status, body } = await fetchIn(page, step.request, { method: step.method, headers, ...json });
    if (status !== step.status) throw new StepFailure(`it answered ${status}, and not ${step.status}`);
    return requireText(body, step.contains);
  }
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

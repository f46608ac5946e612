import type { Page } from "playwright-core";
import * as z from "zod";
import { Region, SCREEN_HEIGHT } from "../../../worker/protocol/api/pictures.ts";
import { animatedAreas, prepareForPicture } from "../../sandbox/inside/browser-picture.mjs";
import { withTimeout } from "../../sandbox/waiting.ts";

/** Five screens. A page that scrolls for ever must not take memory for ever. */
export const MAX_SHOT_HEIGHT = 4_000;
const SHOT_TIMEOUT_MS = 20_000;

/**
 * A page, or the one screen that an open dialog covers. `pageHeight` is that of all of it, also where the picture stops
 * short. It is not complete if images or data were still on their way.
 */
export type Shot = { png: Buffer; width: number; pageHeight: number; restless: Region[]; isComplete: boolean };

const Prepared = z.object({ pageHeight: z.int(), hasDialog: z.boolean(), isComplete: z.boolean() });

async function shoot(page: Page, width: number): Promise<Shot> {
  const { hasDialog, isComplete, ...whole } = Prepared.parse(await page.evaluate(prepareForPicture));
  const pageHeight = hasDialog ? SCREEN_HEIGHT : whole.pageHeight;
  const clip = { x: 0, y: 0, width, height: Math.min(Math.max(pageHeight, SCREEN_HEIGHT), MAX_SHOT_HEIGHT) };
  const png = await page.screenshot({ fullPage: !hasDialog, clip, animations: "disabled", caret: "hide" });
  const restless = Region.array().parse(await page.evaluate(animatedAreas, hasDialog));
  return { png, width, pageHeight, restless, isComplete };
}

/** Undefined when the page does not let itself be pictured, which is no fault of a change. */
export const takeShot = (page: Page, width: number, signal: AbortSignal) =>
  withTimeout(SHOT_TIMEOUT_MS, shoot(page, width), signal).catch(() => undefined);

/** Pictures the screen as it is, for one step. */
export async function takeScreen(page: Page): Promise<Shot | undefined> {
  const options = { animations: "disabled", caret: "hide", timeout: SHOT_TIMEOUT_MS } as const;
  const png = await page.screenshot(options).catch(() => undefined);
  const width = page.viewportSize()?.width;
  return png && width ? { png, width, pageHeight: SCREEN_HEIGHT, restless: [], isComplete: true } : undefined;
}

import { proxy, useSnapshot } from "valtio";
import { systemClock, Timer } from "../lib/clock.ts";
import { Notice } from "./notice.tsx";
import type { Tone } from "./tone.ts";

const GOOD_NEWS_MS = 5_000;

const state = proxy<{ toast: { tone: Tone; text: string } | null }>({ toast: null });
const expiry = new Timer(systemClock);

function dismiss() {
  expiry.clear();
  state.toast = null;
}

/** For news that outlives the screen it came from. Only good news goes away by itself. */
export function toast(tone: Tone, text: string) {
  dismiss();
  state.toast = { tone, text };
  if (tone === "good") expiry.set(GOOD_NEWS_MS, dismiss);
}

export function Toasts() {
  const current = useSnapshot(state).toast;
  return (
    <div aria-live="polite" className="pointer-events-none fixed inset-x-4 top-16 z-30 flex justify-center">
      {current && (
        <Notice
          tone={current.tone}
          onDismiss={dismiss}
          className="pointer-events-auto max-w-md shadow-lg motion-safe:animate-rise"
        >
          {current.text}
        </Notice>
      )}
    </div>
  );
}

import { proxy, useSnapshot } from "valtio";
import { systemClock, Timer } from "../lib/clock.ts";
import { Notice } from "./notice.tsx";
import type { Tone } from "./tone.ts";

const GOOD_NEWS_MS = 5_000;

const state = proxy<{ toast: { tone: Tone; text: string } | null }>({ toast: null });
const expiry = new Timer(systemClock);

export function dismissToast() {
  expiry.clear();
  state.toast = null;
}

/** Shows news that outlives its screen. Only good news disappears by itself, unless `forMs` is given. */
export function toast(tone: Tone, text: string, forMs = tone === "good" ? GOOD_NEWS_MS : undefined) {
  dismissToast();
  state.toast = { tone, text };
  if (forMs) expiry.set(forMs, dismissToast);
}

export function Toasts() {
  const current = useSnapshot(state).toast;
  return (
    <div aria-live="polite" className="pointer-events-none fixed inset-x-4 top-16 z-30 flex justify-center">
      {current && (
        <Notice
          tone={current.tone}
          onDismiss={dismissToast}
          className="pointer-events-auto max-w-md shadow-lg motion-safe:animate-rise"
        >
          {current.text}
        </Notice>
      )}
    </div>
  );
}

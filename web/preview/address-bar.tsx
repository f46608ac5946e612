import { ArrowLeft, RotateCw } from "lucide-react";
import { type FormEvent, useId, useState } from "react";
import { useSnapshot } from "valtio";
import { IconButton } from "../ui/button.tsx";
import { VERBATIM } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import type { FrameStore } from "./frame-store.ts";
import { typedRoute } from "./typed-route.ts";

interface AddressBarProps {
  frame: FrameStore;
  previewUrl: string | undefined;
  disabled: boolean;
  onMoved?(): void;
}

export function AddressBar({ frame, previewUrl, disabled, onMoved }: AddressBarProps) {
  const { route, trail } = useSnapshot(frame.state);
  const [draft, setDraft] = useState<{ text: string; problem?: string } | null>(null);
  const problemId = useId();

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!previewUrl) return;
    const text = draft?.text ?? route;
    const typed = typedRoute(text, previewUrl);
    if ("problem" in typed) return setDraft({ text, problem: typed.problem });
    setDraft(null);
    frame.goTo(typed.route);
    onMoved?.();
  }

  return (
    <form onSubmit={submit} className="relative flex min-w-0 flex-1 items-center rounded-lg bg-sunken">
      <IconButton
        icon={ArrowLeft}
        label="Back"
        className="w-7! *:size-3.5"
        disabled={disabled || trail.length === 0}
        onClick={() => {
          frame.back();
          onMoved?.();
        }}
      />
      <IconButton
        icon={RotateCw}
        label="Reload preview"
        className="w-7! *:size-3.5"
        disabled={disabled}
        onClick={() => frame.reload()}
      />
      <input
        {...VERBATIM}
        aria-label="Path in the app"
        aria-invalid={draft?.problem !== undefined}
        aria-describedby={problemId}
        title={route}
        inputMode="url"
        enterKeyHint="go"
        value={draft?.text ?? route}
        disabled={!previewUrl}
        className="h-8 w-0 flex-1 truncate rounded-lg px-1.5 text-base text-muted focus:bg-surface focus:text-ink focus-visible:-outline-offset-2 aria-invalid:outline-bad sm:text-[13px]"
        onChange={(event) => setDraft({ text: event.target.value })}
        onFocus={(event) => event.target.select()}
        onBlur={() => setDraft(null)}
        onKeyDown={(event) => event.key === "Escape" && setDraft(null)}
      />
      <div id={problemId} className="absolute top-full left-0 z-20 mt-2 w-72">
        {draft?.problem && (
          <Notice tone="warn" className="shadow-md">
            {draft.problem}
          </Notice>
        )}
      </div>
    </form>
  );
}

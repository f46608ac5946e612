import { X } from "lucide-react";
import { useSnapshot } from "valtio";
import { IconButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { PinNumber } from "./comment-list.tsx";
import type { PinStore } from "./pin-store.ts";
import type { ReplayStore } from "./replay-store.ts";
import { Signature } from "./signature.tsx";

/** Shows the comment that belongs to the chosen pin in the app above. */
export function ChosenComment({ pins }: { pins: PinStore }) {
  const { chosen } = useSnapshot(pins.state);
  if (!chosen) return null;
  return (
    <section aria-label="Shown comment" className="card flex shrink-0 items-center gap-2.5 py-2 pr-2 pl-3.5">
      <PinNumber comment={chosen} />
      <p className="line-clamp-3 min-w-0 flex-1 text-[13px]/4.5 wrap-anywhere">
        <Signature of={chosen} />: {chosen.text}
      </p>
      <IconButton icon={X} label="Stop showing this comment" onClick={() => pins.choose(null)} />
    </section>
  );
}

/** Says why a replay did not reach its change or its pin. */
export function ReplayMiss({ showing }: { showing: ReplayStore }) {
  const { miss } = useSnapshot(showing.state);
  return (
    miss && (
      <Notice tone="warn" onDismiss={() => showing.dismiss()}>
        {miss}
      </Notice>
    )
  );
}

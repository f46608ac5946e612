import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { systemClock } from "../lib/clock.ts";
import { Button } from "./button.tsx";

const CONFIRM_MS = 2_000;
const LABELS = { idle: "Copy", copied: "Copied", refused: "Copy it by hand" };

export function CopyButton({ text }: { text: string }) {
  const [outcome, setOutcome] = useState<keyof typeof LABELS>("idle");
  useEffect(() => {
    if (outcome === "copied") return systemClock.after(CONFIRM_MS, () => setOutcome("idle"));
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      // A page served over plain http has no clipboard.
      setOutcome("refused");
    }
  }

  return (
    <Button size="sm" onClick={copy}>
      {outcome === "copied" ? <Check className="size-3.5" /> : <Copy className="size-3.5" />}
      <span aria-live="polite">{LABELS[outcome]}</span>
    </Button>
  );
}

import { useEffect, useEffectEvent, useState } from "react";

/** Accepts files dropped anywhere on the page, since the browser would otherwise navigate to them. */
export function useFileDrop(onFiles: (files: File[]) => void): boolean {
  const [isOver, setIsOver] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    // A dialog may have a drop zone of its own.
    const isOurs = event.dataTransfer?.types.includes("Files") && !document.querySelector("[role=dialog]");
    if (!isOurs) return;
    event.preventDefault();
    setIsOver(event.type === "dragover");
    if (event.type === "drop") onFiles([...(event.dataTransfer?.files ?? [])]);
  });

  useEffect(() => {
    const mounted = new AbortController();
    for (const name of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(name, onDrag, { signal: mounted.signal });
    }
    return () => mounted.abort();
  }, []);
  return isOver;
}

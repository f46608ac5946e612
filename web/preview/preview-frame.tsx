import clsx from "clsx";
import { useEffect, useRef, useState } from "react";
import { useSnapshot } from "valtio";
import { BridgeMessage } from "../../worker/protocol/preview.ts";
import { API_BASE } from "../lib/http.ts";
import { Spinner } from "../ui/spinner.tsx";
import type { FrameStore } from "./frame-store.ts";
import { proxyPath } from "./preview-rules.ts";

interface PreviewFrameProps {
  sessionId: string;
  frame: FrameStore;
  origin: string;
  hidden: boolean;
}

export function PreviewFrame({ sessionId, frame, origin, hidden }: PreviewFrameProps) {
  const { load, allowForms } = useSnapshot(frame.state);
  const iframe = useRef<HTMLIFrameElement>(null);
  const [loadedVersion, setLoadedVersion] = useState<number | null>(null);

  useEffect(() => {
    const expectedOrigin = new URL(origin).origin;
    const onMessage = (event: MessageEvent) => {
      if (event.origin !== expectedOrigin || event.source !== iframe.current?.contentWindow) return;
      const message = BridgeMessage.safeParse(event.data);
      if (message.success) frame.onBridgeMessage(message.data);
    };
    addEventListener("message", onMessage);
    return () => removeEventListener("message", onMessage);
  }, [frame, origin]);

  if (!load) return null;
  return (
    <>
      <iframe
        // A new element for each reload: changing src would add an entry to the browser's history.
        key={load.version}
        ref={iframe}
        title="Live preview"
        src={API_BASE + proxyPath(sessionId, load.route, load.version)}
        sandbox={clsx("allow-scripts allow-same-origin", allowForms && "allow-forms allow-modals")}
        className={clsx("absolute inset-0 size-full bg-white", hidden && "invisible")}
        onLoad={() => setLoadedVersion(load.version)}
      />
      {!hidden && loadedVersion !== load.version && (
        <p className="card pointer-events-none relative m-auto flex items-center gap-2 px-3.5 py-2 text-muted">
          <Spinner />
          Loading the page…
        </p>
      )}
    </>
  );
}

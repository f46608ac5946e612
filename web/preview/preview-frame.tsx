import clsx from "clsx";
import { useEffect, useRef } from "react";
import { useSnapshot } from "valtio";
import { BridgeMessage } from "../../worker/protocol/preview.ts";
import { API_BASE } from "../lib/http.ts";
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
    <iframe
      // A new element for each reload: changing src would add an entry to the browser's history.
      key={load.version}
      ref={iframe}
      title="Live preview"
      src={API_BASE + proxyPath(sessionId, load.route, load.version)}
      sandbox={clsx("allow-scripts allow-same-origin", allowForms && "allow-forms allow-modals")}
      className={clsx("absolute inset-0 size-full bg-white", hidden && "invisible")}
    />
  );
}

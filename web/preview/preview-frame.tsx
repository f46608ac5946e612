import clsx from "clsx";
import { useEffect, useRef } from "react";
import { useSnapshot } from "valtio";
import { BridgeMessage } from "../../worker/protocol/preview.ts";
import { API_BASE } from "../lib/http.ts";
import { Spinner } from "../ui/spinner.tsx";
import { proxyPath } from "./preview-rules.ts";
import type { PreviewStore } from "./preview-store.ts";

interface PreviewFrameProps {
  sessionId: string;
  preview: PreviewStore;
  origin: string;
}

export function PreviewFrame({ sessionId, preview, origin }: PreviewFrameProps) {
  const { load, page, allowForms } = useSnapshot(preview.frame.state);
  const iframe = useRef<HTMLIFrameElement>(null);

  useEffect(() => {
    const expectedOrigin = new URL(origin).origin;
    const onMessage = (event: MessageEvent) => {
      if (event.origin !== expectedOrigin || event.source !== iframe.current?.contentWindow) return;
      const message = BridgeMessage.safeParse(event.data);
      if (message.success) preview.onBridgeMessage(message.data);
    };
    addEventListener("message", onMessage);
    return () => removeEventListener("message", onMessage);
  }, [preview, origin]);

  return (
    <>
      {load && (
        <iframe
          // A new element for each reload: changing src would add an entry to the browser's history.
          key={load.version}
          ref={iframe}
          title="Live preview"
          src={API_BASE + proxyPath(sessionId, load.route, load.version)}
          sandbox={clsx("allow-scripts allow-same-origin", allowForms && "allow-forms allow-modals")}
          className="absolute inset-0 size-full bg-white"
        />
      )}
      {page === "loading" && (
        <p className="card pointer-events-none relative mx-auto mt-auto mb-6 flex items-center gap-2 px-3.5 py-2 text-muted shadow-md">
          <Spinner />
          Loading the page…
        </p>
      )}
    </>
  );
}

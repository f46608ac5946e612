import type { ComponentProps } from "react";
import { useSnapshot } from "valtio";
import { API_BASE } from "../lib/api-base.ts";
import { Spinner } from "../ui/spinner.tsx";
import { AppFrame } from "./app-frame.tsx";
import type { FrameStore } from "./frame-store.ts";
import { proxyPath } from "./preview-rules.ts";

interface PreviewFrameProps extends Omit<ComponentProps<typeof AppFrame>, "src" | "allowForms"> {
  sessionId: string;
  frame: FrameStore;
}

export function PreviewFrame({ sessionId, frame, ...props }: PreviewFrameProps) {
  const { load, page, allowForms } = useSnapshot(frame.state);
  const src = load && API_BASE + proxyPath(sessionId, load.route, load.version);
  return (
    <>
      <AppFrame src={src} allowForms={allowForms} {...props} />
      {page === "loading" && (
        <p className="card pointer-events-none relative mx-auto mt-auto mb-6 flex items-center gap-2 px-3.5 py-2 text-muted shadow-md">
          <Spinner />
          Loading the page…
        </p>
      )}
    </>
  );
}

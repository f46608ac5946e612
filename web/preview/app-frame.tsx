import clsx from "clsx";
import { type ReactNode, useCallback } from "react";
import { useSnapshot } from "valtio";
import { pageSize, type ScreenStore } from "../lib/screen-store.ts";
import { BrowserLimitNotice } from "./browser-limit-notice.tsx";
import type { FrameLink } from "./frame-link.ts";
import { OutsidePageNotice } from "./outside-page-notice.tsx";

const LIKE_A_TAB = "allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox allow-downloads";

interface AppFrameProps {
  /** Null means that no page is shown. */
  src: string | null;
  title?: string;
  /** This is the app's origin, which `src` may redirect to. */
  origin: string;
  allowForms: boolean;
  link: FrameLink;
  screen: ScreenStore;
  /** The children are laid over the app, in the app's own pixels. */
  children?: ReactNode;
}

/** Shows an app in a frame, at the chosen width. It fills its positioned parent. */
export function AppFrame({ src, title = "Live preview", origin, allowForms, link, screen, children }: AppFrameProps) {
  const state = useSnapshot(screen.state);
  const { width, height, scale } = pageSize(state);
  const connect = useCallback((iframe: HTMLIFrameElement) => link.connect(iframe, origin), [link, origin]);
  const measure = useCallback(
    (room: HTMLDivElement) => {
      const report = () => screen.setRoom({ width: room.clientWidth, height: room.clientHeight });
      const observer = new ResizeObserver(report);
      observer.observe(room);
      report();
      return () => observer.disconnect();
    },
    [screen],
  );

  const isNarrow = width < state.room.width;
  return (
    <div ref={measure} className={clsx("absolute inset-0 overflow-clip", isNarrow && "dotted")}>
      <div
        className={clsx("relative mx-auto origin-top-left", isNarrow && "shadow-lg ring ring-line-strong")}
        style={isNarrow || scale < 1 ? { width, height, transform: `scale(${scale})` } : { height: "100%" }}
      >
        {src && (
          <iframe
            // Each load gets a new element, because changing src would add an entry to the browser's history.
            key={src}
            ref={connect}
            title={title}
            src={src}
            sandbox={clsx("allow-scripts allow-same-origin", allowForms && LIKE_A_TAB)}
            allow={allowForms ? "clipboard-write *" : undefined}
            className="size-full bg-white"
          />
        )}
        {children}
      </div>
      <BrowserLimitNotice link={link} />
      <OutsidePageNotice link={link} />
    </div>
  );
}

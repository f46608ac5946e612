import clsx from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { useSnapshot } from "valtio";
import { systemClock } from "../lib/clock.ts";
import { ScreenStore } from "../lib/screen-store.ts";
import { AddressBar } from "./address-bar.tsx";
import { AppFrame } from "./app-frame.tsx";
import { DeviceSwitch } from "./device-switch.tsx";
import { FrameLink } from "./frame-link.ts";
import { FrameStore } from "./frame-store.ts";

export interface Pane {
  name: string;
  header: ReactNode;
  /** The pane frames `app`, or else shows `instead`. */
  app?: { origin: string; addressOf(route: string): string } | undefined;
  instead?: ReactNode;
}

/** The frame that the user acts in leads. The other only follows, so two apps that redirect cannot chase each other. */
function createFrames() {
  const frames = [0, 1].map(() => {
    const link = new FrameLink();
    const frame = new FrameStore(systemClock, { route: "/", allowForms: true }, () => {}, link.send.bind(link));
    return { link, frame };
  });
  const lead = (from: FrameStore, route: string) => {
    for (const { frame } of frames) if (frame !== from && frame.state.route !== route) frame.goTo(route);
  };
  for (const { link, frame } of frames) {
    link.listen((message) => {
      frame.onBridgeMessage(message);
      if (message.type === "reshape:route" && link.hasFocus()) lead(frame, message.path);
    });
  }
  return { frames, lead };
}

/** Shows one or two apps, at the same route and the same width. */
export function SideBySide({ panes, children }: { panes: Pane[]; children?: ReactNode }) {
  const [{ frames, lead }] = useState(createFrames);
  const [screen] = useState(() => new ScreenStore());
  const leader = panes.findIndex(({ app }) => app);
  const { frame: first } = frames[leader] ?? {};
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-2">
      <div className="card flex min-h-12 shrink-0 flex-wrap items-center gap-2 p-2 empty:hidden">
        {children}
        {first && (
          <div className="flex min-w-0 flex-1 basis-64 gap-2">
            <AddressBar
              frame={first}
              previewUrl={panes[leader]?.app?.origin}
              disabled={false}
              onMoved={() => lead(first, first.state.route)}
            />
            <DeviceSwitch screen={screen} />
          </div>
        )}
      </div>
      <div
        className={clsx(
          "grid min-h-0 flex-1 gap-2 max-md:auto-rows-[32rem] max-md:overflow-y-auto",
          panes.length > 1 && "md:grid-cols-2",
        )}
      >
        {frames.map((own, at) => {
          const pane = panes[at];
          return pane && <PaneView key={pane.name} {...pane} {...own} screen={screen} />;
        })}
      </div>
    </div>
  );
}

function PaneView({
  name,
  header,
  app,
  instead,
  link,
  frame,
  screen,
}: Pane & { link: FrameLink; frame: FrameStore; screen: ScreenStore }) {
  const { load } = useSnapshot(frame.state);
  const origin = app?.origin;
  useEffect(() => {
    if (!origin) return;
    frame.reload();
    return () => frame.unload();
  }, [frame, origin]);
  return (
    <section aria-label={name} className="card flex min-h-0 min-w-0 flex-col overflow-hidden">
      <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-2 border-b px-3 py-2">{header}</div>
      <div className="relative flex min-h-0 flex-1 flex-col bg-canvas">
        {app && load && (
          <AppFrame
            key={load.version}
            src={app.addressOf(load.route)}
            title={name}
            origin={app.origin}
            allowForms
            link={link}
            screen={screen}
          />
        )}
        {!app && instead}
      </div>
    </section>
  );
}

export const builtApp = (origin: string): Pane["app"] => ({ origin, addressOf: (route) => origin + route });

export const PictureInstead = ({ src }: { src: string }) => (
  <figure className="min-h-0 p-3">
    <img src={src} alt="The page where this version's change shows" className="max-h-[90%] rounded-lg border" />
    <figcaption className="mt-2 text-xs text-muted">This version cannot run here, so this is its picture.</figcaption>
  </figure>
);

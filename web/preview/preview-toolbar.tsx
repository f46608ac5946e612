import { ExternalLink, Maximize2, Minimize2, Play, RotateCw, Settings, Square, TextCursorInput } from "lucide-react";
import type { ReactNode } from "react";
import { useSnapshot } from "valtio";
import { API_BASE } from "../lib/http.ts";
import type { ScreenStore } from "../lib/screen-store.ts";
import { LiveBadge, ServerBadge } from "../ui/badge.tsx";
import { Button, buttonClass, IconButton } from "../ui/button.tsx";
import { useMay } from "../ui/role.tsx";
import { AddressBar } from "./address-bar.tsx";
import { DeviceSwitch } from "./device-switch.tsx";
import { isAllowed, proxyPath, showsApp } from "./preview-rules.ts";
import type { PreviewStore } from "./preview-store.ts";

interface PreviewToolbarProps {
  sessionId: string;
  preview: PreviewStore;
  pointButton: ReactNode;
  screen: ScreenStore;
  expanded: boolean;
  showsDetails: boolean;
  onToggleExpanded(): void;
  onToggleDetails(): void;
  onOpenSettings(): void;
}

export function PreviewToolbar({
  sessionId,
  preview,
  pointButton,
  screen,
  expanded,
  showsDetails,
  ...handlers
}: PreviewToolbarProps) {
  const { server, busy, link } = useSnapshot(preview.state);
  const { route, allowForms, load, page } = useSnapshot(preview.frame.state);
  const mayEdit = useMay("editor");
  const running = showsApp(server);

  return (
    <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b py-1.5 pr-2 pl-3.5">
      <div className="flex min-h-8 items-center gap-2">
        <div className="mr-1">
          <h2 className="font-semibold">Live Preview</h2>
          {expanded && <p className="text-xs text-muted">Project analysis and development server</p>}
        </div>
        <LiveBadge live={running && page === "loaded" && link === "live"} />
        {server && <ServerBadge status={server.status} asleep={server.asleep} />}
      </div>

      <div className="flex min-w-0 flex-1 items-center gap-1.5 @max-[60rem]:order-last @max-[60rem]:-ml-1.5 @max-[60rem]:basis-full @[60rem]:mx-auto @[60rem]:max-w-xl">
        {mayEdit && pointButton}
        <AddressBar frame={preview.frame} previewUrl={server?.preview_url} disabled={!running} />
        <DeviceSwitch screen={screen} />
      </div>

      <div className="flex flex-wrap items-center gap-0.5 @max-2xl:-ml-2 @max-2xl:basis-full @max-2xl:justify-between @2xl:@max-[60rem]:ml-auto">
        <Button
          variant="ghost"
          size="sm"
          disabled={busy !== null || !isAllowed("start", server?.status)}
          onClick={() => preview.act("start")}
        >
          <Play className="size-3.5" />
          <span className="@max-sm:sr-only">Start</span>
        </Button>
        <Button
          variant="ghost"
          size="sm"
          disabled={!mayEdit || busy === "stop" || !isAllowed("stop", server?.status)}
          onClick={() => preview.act("stop")}
        >
          <Square className="size-3.5" />
          <span className="@max-sm:sr-only">Stop</span>
        </Button>
        {expanded && mayEdit && (
          <Button variant="ghost" size="sm" disabled={busy === "restart"} onClick={() => preview.act("restart")}>
            <RotateCw className="size-3.5" />
            <span className="@max-sm:sr-only">Restart</span>
          </Button>
        )}
        <IconButton
          icon={TextCursorInput}
          label="Allow forms and dialogs"
          aria-pressed={allowForms}
          className="aria-pressed:bg-accent-soft aria-pressed:text-accent-ink"
          onClick={() => preview.frame.setAllowForms(!allowForms)}
        />
        <a
          href={API_BASE + proxyPath(sessionId, route, load?.version ?? 0)}
          target="_blank"
          rel="noreferrer"
          aria-label="Open in new tab"
          title="Open in new tab"
          className={buttonClass({ variant: "ghost", size: "icon" })}
        >
          <ExternalLink />
        </a>
        <IconButton
          icon={expanded ? Minimize2 : Maximize2}
          label={expanded ? "Collapse preview" : "Expand preview"}
          onClick={handlers.onToggleExpanded}
        />
        {mayEdit && (
          <>
            <IconButton icon={Settings} label="Session settings" onClick={handlers.onOpenSettings} />
            <Button size="sm" className="ml-1 w-17" aria-expanded={showsDetails} onClick={handlers.onToggleDetails}>
              {showsDetails ? "Hide" : "Details"}
            </Button>
          </>
        )}
      </div>
    </div>
  );
}

import {
  ExternalLink,
  Info,
  ListChecks,
  Mail,
  Maximize2,
  Minimize2,
  Play,
  RotateCw,
  Settings,
  Square,
  TextCursorInput,
} from "lucide-react";
import type { ReactNode } from "react";
import { useSnapshot } from "valtio";
import { PORT_PARAMETER } from "../../worker/protocol/api/preview.ts";
import { MAILBOX_PORT } from "../../worker/protocol/api/recipe.ts";
import { API_BASE } from "../lib/api-base.ts";
import type { ScreenStore } from "../lib/screen-store.ts";
import { LiveBadge, ServerBadge } from "../ui/badge.tsx";
import { Button, buttonClass, IconButton } from "../ui/button.tsx";
import { useMay } from "../ui/role.tsx";
import { AddressBar } from "./address-bar.tsx";
import { DeviceSwitch } from "./device-switch.tsx";
import { isAllowed, proxyPath, showsApp } from "./preview-rules.ts";
import type { PreviewStore } from "./preview-store.ts";

const SMALL = "w-7! *:size-3.5 @max-xs:w-6!";

interface PreviewToolbarProps {
  sessionId: string;
  preview: PreviewStore;
  pointButton: ReactNode;
  viewAs: ReactNode;
  screen: ScreenStore;
  expanded: boolean;
  showsDetails: boolean;
  onToggleExpanded(): void;
  onToggleDetails(): void;
  onOpenSettings(): void;
  onOpenTests(): void;
}

export function PreviewToolbar({
  sessionId,
  preview,
  pointButton,
  viewAs,
  screen,
  expanded,
  showsDetails,
  ...handlers
}: PreviewToolbarProps) {
  const { server, busy, link } = useSnapshot(preview.state);
  const { route, allowForms, load, page } = useSnapshot(preview.frame.state);
  const mayEdit = useMay("editor");
  const running = showsApp(server);
  const hasMailbox = running && server?.parts?.some(({ name, status }) => name === "mail" && status === "running");
  const isInMailbox = route.endsWith(`${PORT_PARAMETER}=${MAILBOX_PORT}`);

  return (
    <div className="group/bar flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b py-1.5 pr-2 pl-3.5">
      <div className="flex min-h-8 items-center gap-2">
        <div className="mr-1">
          <h2 className="font-semibold">Live Preview</h2>
          {expanded && <p className="text-xs text-muted">Project analysis and development server</p>}
        </div>
        <LiveBadge of="Page" live={running && page === "loaded" && link === "live"} />
        {viewAs}
      </div>

      {/* "View as" takes the path's room, so with it the path gets a row of its own sooner. */}
      <div className="flex min-w-0 flex-1 items-center gap-1.5 @max-[66rem]:group-has-[select]/bar:order-last @max-[66rem]:group-has-[select]/bar:max-w-none @max-[66rem]:group-has-[select]/bar:basis-full @max-[56rem]:order-last @max-[56rem]:-ml-1.5 @max-[56rem]:basis-full @[56rem]:mx-auto @[56rem]:max-w-2xl">
        {mayEdit && pointButton}
        <AddressBar frame={preview.frame} previewUrl={server?.preview_url} disabled={!running} />
        <DeviceSwitch screen={screen} />
      </div>

      <div className="flex flex-wrap items-center gap-0.5 @max-2xl:-ml-2 @max-2xl:basis-full @max-2xl:justify-between @2xl:@max-[56rem]:ml-auto @2xl:@max-[66rem]:group-has-[select]/bar:ml-auto">
        <fieldset aria-label="Server" className="mr-1 flex items-center border-r pr-1">
          <span className="mr-1.5 text-xs text-muted @max-sm:hidden">Server</span>
          {server && <ServerBadge status={server.status} asleep={server.asleep} />}
          <IconButton
            icon={Play}
            label="Start"
            className={SMALL}
            disabled={busy !== null || !isAllowed("start", server?.status)}
            onClick={() => preview.act("start")}
          />
          <IconButton
            icon={Square}
            label="Stop"
            className={SMALL}
            disabled={!mayEdit || busy === "stop" || !isAllowed("stop", server?.status)}
            onClick={() => preview.act("stop")}
          />
          {expanded && mayEdit && (
            <IconButton
              icon={RotateCw}
              label="Restart"
              className={SMALL}
              disabled={busy === "restart"}
              onClick={() => preview.act("restart")}
            />
          )}
        </fieldset>
        <IconButton
          icon={TextCursorInput}
          label="Allow forms and dialogs"
          aria-pressed={allowForms}
          className={`${SMALL} aria-pressed:bg-sunken aria-pressed:text-ink`}
          onClick={() => preview.frame.setAllowForms(!allowForms)}
        />
        <a
          href={API_BASE + proxyPath(sessionId, route, load?.version ?? 0)}
          target="_blank"
          rel="noreferrer"
          aria-label="Open in new tab"
          title="Open in new tab"
          className={buttonClass({ variant: "ghost", size: "icon", className: SMALL })}
        >
          <ExternalLink />
        </a>
        <IconButton
          icon={expanded ? Minimize2 : Maximize2}
          label={expanded ? "Collapse preview" : "Expand preview"}
          className={SMALL}
          onClick={handlers.onToggleExpanded}
        />
        {hasMailbox && (
          <IconButton
            icon={Mail}
            label="Mail that the app has sent"
            className={SMALL}
            aria-pressed={isInMailbox}
            onClick={() => preview.frame.goTo(`/?${PORT_PARAMETER}=${isInMailbox ? 0 : MAILBOX_PORT}`)}
          />
        )}
        <IconButton icon={ListChecks} label="Tests" className={SMALL} onClick={handlers.onOpenTests} />
        {mayEdit && (
          <>
            <IconButton icon={Settings} label="Session settings" className={SMALL} onClick={handlers.onOpenSettings} />
            <Button
              size="sm"
              variant="ghost"
              className="w-16 @max-md:w-7 @max-md:px-0! @max-xs:w-6"
              aria-expanded={showsDetails}
              onClick={handlers.onToggleDetails}
            >
              <Info className="size-3.5! @md:hidden" />
              <span className="@max-md:sr-only">{showsDetails ? "Hide" : "Details"}</span>
            </Button>
          </>
        )}
      </div>
    </div>
  );
}

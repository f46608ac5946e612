import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useSnapshot } from "valtio";
import { projectsApi, SAVE_FAILED } from "../lib/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMay } from "../ui/role.tsx";
import type { Dismissals } from "./dismissals.ts";
import type { PreviewStore } from "./preview-store.ts";

const SHOWN_HOSTS = 2;
/** The log keeps the name, and the notice comes back if the app fails. */
const HARMLESS_SHOWN_MS = 60_000;

interface BlockedHostsProps {
  sessionId: string;
  preview: PreviewStore;
  dismissals: Dismissals;
}

export function BlockedHosts({ sessionId, preview, dismissals }: BlockedHostsProps) {
  const { server } = useSnapshot(preview.state);
  const { hosts: dismissed, fadedHosts: faded } = useSnapshot(dismissals.state);
  const [showsAll, setShowsAll] = useState(false);
  const isOwner = useMay("owner");
  const allow = useMutation({
    async mutationFn({ host, by_install }: { host: string; by_install: boolean | undefined }) {
      const saved = await projectsApi.settings(sessionId);
      const list = by_install ? "install_hosts" : "allowed_hosts";
      const changes = { [list]: [...new Set([...saved[list], host])] };
      await projectsApi.updateSettings(sessionId, changes);
      await preview.onSettingsSaved(changes);
    },
  });

  const { page } = useSnapshot(preview.frame.state);
  const isWorking = server?.status !== "error" && page !== "broken";
  const hidden = isWorking ? [...dismissed, ...faded] : dismissed;
  const blocked = server?.blocked_hosts?.filter(({ host }) => !hidden.includes(host)) ?? [];
  const fade = useEffectEvent(() => dismissals.update({ fadedHosts: [...faded, ...blocked.map(({ host }) => host)] }));
  const isHarmless = blocked.length > 0 && server?.running && isWorking && !showsAll;
  useEffect(() => {
    const timer = isHarmless ? setTimeout(fade, HARMLESS_SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isHarmless]);
  if (blocked.length === 0) return null;
  const shown = showsAll ? blocked : blocked.slice(0, SHOWN_HOSTS);

  return (
    <Notice
      tone="neutral"
      onDismiss={() => dismissals.update({ hosts: [...dismissed, ...blocked.map(({ host }) => host)] })}
    >
      <ul aria-label="Blocked hosts" className="-m-1.5 max-h-44 overflow-y-auto px-1.5">
        {shown.map(({ host, can_allow, by_check, by_install }) => (
          <li key={host} className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1 py-1.5">
            <p>
              {by_check ? "Checks and pictures lack what the page loads from" : "The app was kept from calling"}{" "}
              <strong className="font-medium text-ink">{host}</strong>.
              {!by_check &&
                (isWorking
                  ? " It runs without, so allow it only if you miss something."
                  : " That may be why it fails.")}
              {!can_allow && " Only the operator of reshape can open a private network."}
              {can_allow && !isOwner && " An owner can allow it."}
            </p>
            {can_allow && isOwner && (
              <Button
                size="sm"
                className="min-h-7! py-0! @lg:-my-1"
                aria-description={host}
                busy={allow.isPending && allow.variables.host === host}
                disabled={allow.isPending}
                onClick={() => allow.mutate({ host, by_install })}
              >
                Allow this host
              </Button>
            )}
          </li>
        ))}
      </ul>
      {shown.length < blocked.length && (
        <button type="button" className="link mt-2" onClick={() => setShowsAll(true)}>
          Show {blocked.length - shown.length} more
        </button>
      )}
      {allow.error && (
        <p role="alert" className="mt-2 text-bad">
          {errorText(allow.error, SAVE_FAILED)}
        </p>
      )}
    </Notice>
  );
}

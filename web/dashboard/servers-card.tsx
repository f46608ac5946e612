import { useMutation, useQuery } from "@tanstack/react-query";
import { serversApi } from "../lib/api/servers.ts";
import { errorText } from "../lib/api-error.ts";
import { countOf } from "../lib/format.ts";
import { serversQuery } from "../lib/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { toast } from "../ui/toasts.tsx";

const POLL_MS = 10_000;

function useBulkAction(call: typeof serversApi.cleanup, done: string, failure: string, onDone: () => unknown) {
  return useMutation({
    mutationFn: call,
    onSuccess: ({ session_ids }) => toast("good", `${done} ${countOf(session_ids.length, "preview")}.`),
    onError: (error) => toast("bad", errorText(error, failure)),
    onSettled: onDone,
  });
}

export function ServersCard() {
  const { data: servers = [], refetch } = useQuery({ ...serversQuery, refetchInterval: POLL_MS });
  const shutdown = useBulkAction(serversApi.shutdownAll, "Stopped", "Failed to stop the previews", () => refetch());
  const cleanup = useBulkAction(serversApi.cleanup, "Cleaned up", "Failed to clean up", () => refetch());
  const active = servers.filter(({ status }) => status === "running" || status === "starting").length;

  return (
    <SectionCard title="Preview servers" aside={<Badge tone={active ? "accent" : "neutral"}>{active} active</Badge>}>
      <div className="flex flex-wrap items-center justify-between gap-4">
        <p className="max-w-lg leading-6 text-muted">
          Stopping previews frees memory, and cleaning up frees disk space too. Your work stays, and a session starts
          again when you open it.
        </p>
        <div className="flex gap-2">
          <Button busy={shutdown.isPending} disabled={active === 0} onClick={() => shutdown.mutate()}>
            Stop all
          </Button>
          <Button busy={cleanup.isPending} onClick={() => cleanup.mutate()}>
            Clean up
          </Button>
        </div>
      </div>
    </SectionCard>
  );
}

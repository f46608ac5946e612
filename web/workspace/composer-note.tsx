import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { CodexStatus } from "../../worker/protocol/api/codex-auth.ts";
import { PayerLine } from "../codex/payer-line.tsx";
import { authApi } from "../lib/api/auth.ts";
import { systemClock } from "../lib/clock.ts";
import { countOf, formatComingTime } from "../lib/format.ts";
import { messageLimitQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";

/** The margin allows for this clock being a little ahead of the server's. */
const RESET_MARGIN_MS = 2_000;

export function ComposerNote({ codex, appKey }: { codex: CodexStatus; appKey: string | null | undefined }) {
  if (!codex.connected && !appKey && !codex.demo_key_available) return <p>No model connected</p>;
  return (
    <>
      {codex.connected && (
        <p>
          <PayerLine status={codex} />
        </p>
      )}
      {!codex.connected && appKey && <p>Using this app's key {appKey}</p>}
      <MessagesLeft />
    </>
  );
}

function MessagesLeft() {
  const { data: quota } = useQuery(messageLimitQuery);
  const resetsAt = quota?.limit === null ? null : quota?.resets_at;

  useEffect(() => {
    if (!resetsAt) return;
    const { queryKey } = messageLimitQuery;
    return systemClock.after(Date.parse(resetsAt) - Date.now() + RESET_MARGIN_MS, () =>
      authApi.resetMessageCount().then(
        (renewed) => queryClient.setQueryData(queryKey, renewed),
        () => queryClient.invalidateQueries({ queryKey }),
      ),
    );
  }, [resetsAt]);

  if (!quota || quota.limit === null) return null;
  if (quota.remaining === 0) {
    return (
      <p className="text-warn">No messages left{resetsAt && ` until ${formatComingTime(resetsAt, Date.now())}`}</p>
    );
  }
  return (
    <p title="Only requests that go to Codex count.">
      {quota.remaining} of {countOf(quota.limit, "message")} left today
    </p>
  );
}

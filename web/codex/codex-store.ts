import { proxy } from "valtio";
import { codexApi } from "../lib/api/codex.ts";
import { systemClock } from "../lib/clock.ts";
import { identity } from "../lib/identity.ts";
import { codexStatusQuery, messageLimitQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { toast } from "../ui/toasts.tsx";
import { openLogin, pollUntilConnected } from "./login-flow.ts";
import { onCodexConnected } from "./popup-signal.ts";

export const codexActivity = proxy({ waiting: false, removing: false });

let polling = new AbortController();

const refetch = () =>
  Promise.all([codexStatusQuery, messageLimitQuery].map(({ queryKey }) => queryClient.invalidateQueries({ queryKey })));

onCodexConnected(refetch);

function openPopup() {
  const popup = window.open("", "connect-codex", "popup,width=520,height=720");
  if (!popup) return null;
  return {
    navigate(address: string) {
      popup.location.href = new URL(address, location.origin).href;
    },
    close: () => popup.close(),
  };
}

export async function connectCodex() {
  const { start, startDemo } = codexApi;
  const failure = await openLogin({ isSignedIn: identity.token !== null, openPopup, start, startDemo });
  if (failure) return toast("bad", failure);

  polling.abort();
  polling = new AbortController();
  const { signal } = polling;
  codexActivity.waiting = true;
  const isConnected = async () => (await queryClient.fetchQuery({ ...codexStatusQuery, staleTime: 0 })).connected;
  await pollUntilConnected(systemClock, isConnected, signal);
  if (signal.aborted) return;
  codexActivity.waiting = false;
  await refetch();
}

export async function removeCodex() {
  polling.abort();
  codexActivity.waiting = false;
  codexActivity.removing = true;
  try {
    const { warning } = await codexApi.disconnect();
    await refetch();
    if (warning) toast("warn", warning);
  } catch {
    toast("bad", "Failed to remove Codex credentials");
  } finally {
    codexActivity.removing = false;
  }
}

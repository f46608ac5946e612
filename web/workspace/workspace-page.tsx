import { TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { useParams } from "react-router";
import { useSnapshot } from "valtio";
import { identity } from "../lib/identity.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { RoleContext } from "../ui/role.tsx";
import { Loading } from "../ui/spinner.tsx";
import { useTitle } from "../ui/use-title.ts";
import { MissingSession } from "./missing-session.tsx";
import { Workspace } from "./workspace.tsx";
import { createWorkspaceStores } from "./workspace-stores.ts";

interface LiveStore {
  start(): unknown;
  stop(): void;
  wake(): void;
}

/** Runs a store while the page is open. A socket is authorised only once, so a new token needs a new socket. */
function useLiveStore(store: LiveStore, enabled: boolean) {
  const { token } = useSnapshot(identity);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the store reads the token when it connects
  useEffect(() => {
    if (!enabled) return;
    const wake = () => store.wake();
    const wakeIfVisible = () => document.visibilityState === "visible" && wake();
    store.start();
    document.addEventListener("visibilitychange", wakeIfVisible);
    addEventListener("focus", wake);
    addEventListener("online", wake);
    return () => {
      document.removeEventListener("visibilitychange", wakeIfVisible);
      removeEventListener("focus", wake);
      removeEventListener("online", wake);
      store.stop();
    };
  }, [store, enabled, token]);
}

export default function WorkspacePage() {
  const { sessionId = "" } = useParams();
  return <SessionLoader key={sessionId} sessionId={sessionId} />;
}

function SessionLoader({ sessionId }: { sessionId: string }) {
  const [stores] = useState(() => createWorkspaceStores(sessionId));
  const { load, loadError, session } = useSnapshot(stores.chat.state);
  useLiveStore(stores.chat, true);
  // The preview starts alongside the chat, so that the workspace's first render already has the app's frame.
  useLiveStore(stores.preview, load !== "missing" && load !== "failed");
  useTitle(session?.title ?? "Chat");

  if (load === "missing") return <MissingSession />;
  if (load === "failed") {
    const retry = (
      <Button variant="primary" onClick={() => stores.chat.start()}>
        Try Again
      </Button>
    );
    return (
      <EmptyState heading="h1" tone="bad" icon={<TriangleAlert />} title="This session did not open" actions={retry}>
        {loadError}
      </EmptyState>
    );
  }
  if (!session) return <Loading label="Opening your session…" />;
  return (
    <RoleContext value={session.role}>
      <Workspace session={session} {...stores} />
    </RoleContext>
  );
}

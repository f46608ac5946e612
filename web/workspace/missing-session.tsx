import { SearchX } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { useSnapshot } from "valtio";
import * as z from "zod";
import { identity } from "../lib/identity.ts";
import { createDemoSession, tryToStartServer } from "../sessions/demo-session.ts";
import { ButtonLink } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loading } from "../ui/spinner.tsx";
import { toast } from "../ui/toasts.tsx";

/** This marks the route of a replacement session, so that a replacement is never replaced again. */
const Recovered = z.object({ recovered: z.literal(true) });

export function MissingSession() {
  const isDemoUser = useSnapshot(identity).user?.user_type === "demo";
  const navigate = useNavigate();
  const [gaveUp, setGaveUp] = useState(Recovered.safeParse(useLocation().state).success);
  const recovery = useRef<Promise<string>>(null);

  useEffect(() => {
    if (!isDemoUser || gaveUp) return;
    let isCurrent = true;
    recovery.current ??= createDemoSession().then((sessionId) => tryToStartServer(sessionId).then(() => sessionId));
    recovery.current.then(
      (sessionId) => {
        if (!isCurrent) return;
        toast("good", "That session is gone, so here is a fresh demo.");
        navigate(`/chat/${sessionId}`, { replace: true, state: { recovered: true } });
      },
      () => setGaveUp(true),
    );
    return () => {
      isCurrent = false;
    };
  }, [isDemoUser, gaveUp, navigate]);

  if (isDemoUser && !gaveUp) return <Loading label="Setting up a fresh demo…" />;
  return (
    <EmptyState
      heading="h1"
      tone="warn"
      icon={<SearchX />}
      title="Session not found"
      actions={
        <>
          <ButtonLink to="/chat" variant="primary">
            Your sessions
          </ButtonLink>
          <ButtonLink to="/demo">Try Demo</ButtonLink>
        </>
      }
    >
      {isDemoUser
        ? "Demo session expired and could not be recreated automatically. Please try again from the demo page."
        : "It may have been deleted, or it belongs to another account. For a teammate's, ask them to invite you to its app."}
    </EmptyState>
  );
}

import { CircleCheck } from "lucide-react";
import { useEffect, useState } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { CHATGPT_USAGE_URL, SignInResult } from "../../worker/protocol/api/codex-auth.ts";
import { systemClock } from "../lib/clock.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { useTitle } from "../ui/use-title.ts";
import { Wordmark } from "../ui/wordmark.tsx";
import { ConnectOptions } from "./connect-options.tsx";
import { announceCodexConnected } from "./popup-signal.ts";
import { SIGN_IN_FAILURES } from "./sign-in-results.ts";

/** This leaves the user time to read that it worked. */
const CLOSE_AFTER_MS = 800;

export default function ConnectPage() {
  useTitle("Connect Codex");
  const [search] = useSearchParams();
  const [result, setResult] = useState(SignInResult.safeParse(search.get("result")).data);

  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col p-6 sm:justify-center">
      {result === "connected" || result === "connected_first_time" ? (
        <Connected firstTime={result === "connected_first_time"} />
      ) : (
        <>
          <Wordmark />
          <h1 className="mt-8 text-2xl font-semibold tracking-tight">Connect Codex</h1>
          <p className="mt-1.5 mb-6 leading-6 text-muted">
            Codex makes the changes that you describe, on your OpenAI account.
          </p>
          {result && (
            <Notice tone="warn" title={SIGN_IN_FAILURES[result].title} className="mb-6">
              {SIGN_IN_FAILURES[result].advice}
            </Notice>
          )}
          <ConnectOptions onConnected={() => setResult("connected")} />
        </>
      )}
    </main>
  );
}

function Connected({ firstTime }: { firstTime: boolean }) {
  const navigate = useNavigate();

  useEffect(() => {
    announceCodexConnected();
    if (!firstTime) return systemClock.after(CLOSE_AFTER_MS, () => window.close());
  }, [firstTime]);

  function leave() {
    window.close();
    // A browser refuses to close a tab that the user opened themselves.
    if (!window.closed) navigate("/chat");
  }

  return (
    <EmptyState
      heading="h1"
      tone="good"
      icon={<CircleCheck />}
      title={firstTime ? "You're using your ChatGPT plan" : "Codex is connected"}
      actions={
        <Button variant="primary" size="lg" onClick={leave}>
          {firstTime ? "Got it" : "Close"}
        </Button>
      }
    >
      {firstTime ? (
        <>
          Changes that Codex makes here count toward your plan's limits.{" "}
          <a href={CHATGPT_USAGE_URL} target="_blank" rel="noreferrer" className="link">
            Manage usage
          </a>
        </>
      ) : (
        "You can go back to your session."
      )}
    </EmptyState>
  );
}

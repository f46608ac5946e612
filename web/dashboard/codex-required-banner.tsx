import { useLocation, useNavigate } from "react-router";
import * as z from "zod";
import { ConnectCodexButton } from "../codex/codex-buttons.tsx";
import { Button, ButtonLink } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

const RouteState = z.object({
  codexRequired: z.literal(true),
  message: z.string().default("Connect your Codex account before starting a demo session."),
});

export function CodexRequiredBanner({ connected }: { connected: boolean }) {
  const navigate = useNavigate();
  const state = RouteState.safeParse(useLocation().state).data;
  if (!state) return null;
  const dismiss = () => navigate("/dashboard", { replace: true });

  if (connected) {
    const proceed = (
      <ButtonLink to="/demo" variant="primary" size="sm">
        Continue to the demo
      </ButtonLink>
    );
    return (
      <Notice tone="good" actions={proceed} onDismiss={dismiss}>
        Codex is ready.
      </Notice>
    );
  }

  const actions = (
    <>
      <ConnectCodexButton variant="primary" size="sm" />
      <ButtonLink to="/demo?model=none" size="sm">
        Continue without a model
      </ButtonLink>
      <Button size="sm" onClick={dismiss}>
        Dismiss
      </Button>
    </>
  );
  return (
    <Notice tone="warn" title="Codex connection required" actions={actions}>
      {state.message}
    </Notice>
  );
}

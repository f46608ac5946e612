import { useQuery } from "@tanstack/react-query";
import { codexStatusQuery } from "../lib/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { SectionCard } from "../ui/section-card.tsx";
import { ConnectCodexButton, RemoveCodexButton } from "./codex-buttons.tsx";
import { PayerLine } from "./payer-line.tsx";

export function CodexCard() {
  const { data: status, isPending } = useQuery(codexStatusQuery);
  const badge = status && (
    <Badge tone={status.connected ? "good" : "neutral"} dot>
      {status.connected ? "Connected" : "Not Connected"}
    </Badge>
  );

  return (
    <SectionCard title="Codex (ChatGPT) Integration" aside={badge}>
      {status?.connected ? (
        <>
          <p className="leading-6 text-muted">
            Codex makes the changes that you describe.
            <br />
            <PayerLine status={status} />
          </p>
          {status.method === "chatgpt" && <p className="truncate leading-6 text-muted">{status.label}</p>}
          <RemoveCodexButton className="mt-4" />
        </>
      ) : (
        <>
          <p className="leading-6 text-muted">
            Codex makes the changes that you describe, using{" "}
            {status?.chatgpt_available ? "your ChatGPT plan or an OpenAI API key" : "your OpenAI API key"}. Text changes
            and the demo's suggestions work without it.
          </p>
          <ConnectCodexButton variant="primary" className="mt-4" disabled={isPending} />
        </>
      )}
    </SectionCard>
  );
}

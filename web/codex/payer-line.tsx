import { CHATGPT_USAGE_URL, type CodexStatus } from "../../worker/protocol/api/codex-auth.ts";

/** Says whose account pays for the next turn. */
export function PayerLine({ status }: { status: CodexStatus }) {
  if (status.method !== "chatgpt") return <span>Using OpenAI API key {status.label}</span>;
  return (
    <span>
      <span title={status.label ?? undefined}>Using ChatGPT plan</span>
      {" · "}
      <a href={CHATGPT_USAGE_URL} target="_blank" rel="noreferrer" className="link">
        Manage usage
      </a>
    </span>
  );
}

export const CHAT_TEXT = {
  savedOffline: "Chat service is offline. Your message was saved; please retry when connected.",
  alreadySaved: "That message was already saved, so it runs only once.",
  sendFailed: "Failed to send message. Please check your connection and try again.",
  troubleConnecting: "I'm having trouble connecting right now. Please try again in a moment.",
  applied: "Changes applied. Check the preview to confirm everything looks good.",
  notApplied: "Codex was unable to apply this change. Review the status output for details.",
} as const;

const MAX_QUOTED_CHARS = 120;

export function askModeNotice(request: string): string {
  const quoted = request.length > MAX_QUOTED_CHARS ? `${request.slice(0, MAX_QUOTED_CHARS).toWellFormed()}…` : request;
  return `Ask is on, so nothing was changed. This is waiting: ${quoted}`;
}

export function statusLine(status: string): string {
  const text = status.toLowerCase();
  if (text.includes("error")) return "Encountered an issue. Please check the preview or try again.";
  if (text === "checking") return "Checking the app…";
  if (text.includes("applying")) return "Applying your change…";
  if (text.includes("running") || text.includes("exec")) return "Running the update…";
  return "Working on your request…";
}

const NOISE_PREFIXES = ["applying", "using codex", "logged in", "exec:", "xdg_", "tokens used", "["];
const SUCCESS_WORDING = /changes applied|updated \d+ files?|check the preview|applied successfully|^\s*[✅✓✔]/i;

export const isNoise = (text: string) => NOISE_PREFIXES.some((prefix) => text.trim().toLowerCase().startsWith(prefix));
export const saysDone = (text: string) => text.trim().toLowerCase().startsWith("done.");
export const soundsSuccessful = (text: string) => SUCCESS_WORDING.test(text);

export const summaryText = (text: string, ok: boolean) =>
  text.trim() || (ok ? CHAT_TEXT.applied : CHAT_TEXT.notApplied);

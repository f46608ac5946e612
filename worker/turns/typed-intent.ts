import { SCENARIOS } from "../protocol/api/demos.ts";
import type { Intent, Message } from "../protocol/api/messages.ts";

const plain = (text: string) =>
  text
    .toLowerCase()
    .replace(/\bplease\b/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

const ALL_PLACES = /^(change |in )?(all|both|everywhere)( of them| of those|( \d+)? places)?$/;
const ONLY_HERE = /^(only|just) (this( one)?|here)$/;
const YES = /^(yes|ok|okay)$/;
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

const reachesAll = (intent: Intent) =>
  "scope" in intent ? intent.scope === "everywhere" : intent.type === "replace_text" && intent.places === "all";

function answerToQuestion(typed: string, question: Message): Intent | undefined {
  const choices = question.actions?.filter((action) => action.type === "send") ?? [];
  if (ALL_PLACES.test(typed)) return choices.find(({ intent }) => intent && reachesAll(intent))?.intent;
  if (ONLY_HERE.test(typed))
    return choices.find(({ intent }) => intent && "scope" in intent && intent.scope === "only_here")?.intent;
  if (YES.test(typed) && choices.length === 1) return choices[0]?.intent;
  const name = typed.replace(/^(just |only )?(in )?(the )?| one$/g, "");
  const position = /^\d+$/.test(name) ? Number(name) - 1 : ORDINALS.indexOf(name);
  return (choices.find(({ label }) => plain(label) === name) ?? choices.slice(0, -1)[position])?.intent;
}

/** Maps typed text to a button's intent, because people type a button's label as often as they click it. */
export function meaningOfTypedText(
  text: string,
  previous: Message | undefined,
  isDemo: boolean,
): { intent?: Intent; answers?: string } {
  const typed = plain(text);
  const intent = previous?.result?.kind === "question" ? answerToQuestion(typed, previous) : undefined;
  if (intent) return { intent, answers: previous?.id };
  const scenario = SCENARIOS.find(({ title, prompt }) => [plain(title), plain(prompt)].includes(typed));
  return scenario && isDemo ? { intent: { type: "scenario", name: scenario.name } } : {};
}

import { TestDraft } from "../../../worker/protocol/api/acceptance-tests.ts";

/** These fields hold no words of the app's. */
const OTHER_FIELDS = /^(go_to|request|expect_path|switch_to|role|method|press|property|name|json)$/;

/** A string may hold a whole page's markup, of which only a label has changed. */
function piecesOf(pair: [string, string]): [string, string][] {
  const [old = [], now = []] = pair.map((text) => text.split(/\s*[<>"\n]\s*/));
  if (old.length !== now.length) return [pair];
  return old.flatMap((text, at): [string, string][] => (text === now[at] ? [] : [[text, now[at] ?? ""]]));
}

/** Returns the test with the app's new words in place of its old ones, or undefined if it names none of those. */
export function reworded<Test extends TestDraft>(test: Test, texts: [string, string][]): Test | undefined {
  const pairs = texts.flatMap(piecesOf);
  const reword = (text: string) => {
    const [old, now] =
      pairs.find(([old, now]) => old && (text.includes(old) || old.includes(text)) && !now.includes(text)) ?? [];
    return !text || old === undefined || now === undefined
      ? text
      : text.includes(old)
        ? text.replace(old, () => now)
        : now;
  };
  const json = JSON.stringify(test.steps, (field, value) =>
    typeof value === "string" && !OTHER_FIELDS.test(field) ? reword(value) : value,
  );
  const steps =
    json === JSON.stringify(test.steps) ? undefined : TestDraft.shape.steps.safeParse(JSON.parse(json)).data;
  return steps && { ...test, steps };
}

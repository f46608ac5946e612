import { findText } from "../../../sandbox-host/rule-edits/text/find.ts";
import { replaceMatches } from "../../../sandbox-host/rule-edits/text/replace.ts";

/** The file with `from` replaced in every place, or undefined if there is none. */
export async function edit(path: string, content: string, from: string, to: string): Promise<string | undefined> {
  const hits = await findText([{ path, content }], from);
  if (hits.length === 0) return undefined;
  const [changed] = await replaceMatches(hits, to);
  return changed?.content ?? content;
}

import { findText } from "../../../sandbox-host/rule-edits/text/find.ts";
import { replaceHits } from "../../../sandbox-host/rule-edits/text/replace.ts";

/** The file with `from` replaced in every place, or undefined if there is none. */
export async function edit(path: string, content: string, from: string, to: string): Promise<string | undefined> {
  const files = [{ path, content }];
  const places = await findText(files, from);
  if (places.length === 0) return undefined;
  const [changed] = await replaceHits(files, places, to);
  return changed?.content ?? content;
}

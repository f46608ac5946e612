import { referencedFiles } from "../../worker/protocol/common/site-references.ts";

/** `texts` holds the text of each file that may refer to others. */
export default function findReferenced({ paths, texts }: { paths: string[]; texts: Map<string, string> }) {
  return referencedFiles(paths, async (path) => texts.get(path));
}

export type Span = { start: number; end: number };

/** A piece of changed code that runs or does not as a whole: a statement, a branch, or a short function's body. */
export type Point = Span & {
  id: number;
  file: string;
  /** The changed part of it. */
  edited: Span;
  /** `module` runs whenever the file is loaded, and `top` may, outside any function. */
  scope: "module" | "top" | "function";
  /** Whether it can throw, and so is worth a longer search. Words and classes cannot. */
  isRisky: boolean;
  throws: boolean;
  /** Whether it lies in a `catch`. */
  handlesError: boolean;
  /** Whether only a request that saves something reaches it. */
  needsWrite: boolean;
  /** The functions around it, the innermost first. */
  owners: string[];
  /** New names and texts in it, by which its handler can be recognised in a page. */
  clues: string[];
  /** The path of the server's route that it belongs to. */
  route?: string;
};

/** What a change did to one file, and so what would show that it works. */
export type ChangedFile = {
  path: string;
  /** Empty unless it has points. */
  text: string;
  /** `unmeasured` is code whose running nothing counts, and `other` is data, a text or a picture. */
  kind: "script" | "template" | "style" | "unmeasured" | "deleted" | "other";
  points: Point[];
  /** New text that a page may show. */
  words: string[];
  /** The lines on which the elements begin that were added, or whose behaviour changed. */
  touchedLines: number[];
  /** Whether a value changed that other files may use anywhere. */
  isWide: boolean;
  /** Set for what seems to be a test, a document or a tool's file. It needs evidence only once the app loads it. */
  seemsUnused?: boolean;
};

const MAX_WORDS = 20;

export const asWords = (texts: string[]) =>
  [...new Set(texts.map((text) => text.replace(/\s+/g, " ").trim().slice(0, 80)))]
    .filter((text) => /[\p{L}\d]{2}/u.test(text))
    .slice(0, MAX_WORDS);

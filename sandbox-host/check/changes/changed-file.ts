export type Span = { start: number; end: number };

/** A piece of changed code that runs or does not as a whole: a statement, a branch, or a short function's body. */
export type Point = Span & {
  id: number;
  file: string;
  /** The changed part of it. */
  edited: Span;
  /** `module` runs whenever the file is loaded, and `top` may, outside any function. */
  scope: "module" | "top" | "function";
  throws: boolean;
  /** Whether it runs only after an error, or to refuse bad input. */
  handlesError: boolean;
};

/** What a change did to one file, and so what would show that it works. */
export type ChangedFile = {
  path: string;
  /** Empty unless it has points. */
  text: string;
  /** `unmeasured` is code whose running nothing counts, and `other` is data, a text or a picture. */
  kind: "script" | "template" | "style" | "migration" | "unmeasured" | "deleted" | "other";
  points: Point[];
  /** New text that a page may show. */
  words: string[];
  /** Each holds a text that was replaced, and the one that took its place. */
  reworded: [string, string][];
  /** Whether it changes what the app does, and not only its words or looks. */
  isLogic: boolean;
  isRestyled: boolean;
  /** These new strings are mere words only if a page is seen to show them. */
  strings: string[];
  /** The new class names, and the selectors of a stylesheet's changed rules. */
  classes: string[];
  selectors: string[];
  /** Whether a new style applies only in some state, or at some width. */
  isConditional: boolean;
  /** The lines on which the elements begin that were added, or whose behaviour changed. */
  touchedLines: number[];
  /** Whether something changed that other files may depend on anywhere. */
  isWide: boolean;
  /** Set for what seems to be a test, a document or a tool's file. It needs evidence only once the app loads it. */
  seemsUnused?: boolean;
};

export const changedFile = (
  path: string,
  kind: ChangedFile["kind"],
  facts: Partial<ChangedFile> = {},
): ChangedFile => ({
  path,
  kind,
  text: "",
  points: [],
  words: [],
  reworded: [],
  strings: [],
  classes: [],
  selectors: [],
  touchedLines: [],
  isLogic: false,
  isRestyled: false,
  isConditional: false,
  isWide: false,
  ...facts,
});

const MAX_WORDS = 20;

export const asWords = (texts: string[]) =>
  [...new Set(texts.map((text) => text.replace(/\s+/g, " ").trim().slice(0, 80).toWellFormed()))]
    .filter((text) => /[\p{L}\d]{2}/u.test(text))
    .slice(0, MAX_WORDS);

/** The texts that a string shows, which may hold markup. */
export const piecesOf = (text: string) => text.split(/<[^>]*>?|^[^<]*>|&#?\w+;/);

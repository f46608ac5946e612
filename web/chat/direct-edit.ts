const MAX_PLANNED_CHARS = 1_000;

/** Its second quotation has just been closed, as in Change "this" to "that". The host has the last word. */
export const mayBeDirectEdit = (draft: string) =>
  draft.length <= MAX_PLANNED_CHARS &&
  /\p{Quotation_Mark}\W?$/u.test(draft) &&
  draft.replace(/\P{Quotation_Mark}/gu, "").length >= 4;

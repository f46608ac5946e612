/** A "note" is a limit or something left unchecked. Only "broken" fails the command. */
export type Finding = { state: "ok" | "note" | "broken"; text: string };

export const ok = (text: string): Finding => ({ state: "ok", text });
export const note = (text: string): Finding => ({ state: "note", text });
export const broken = (text: string): Finding => ({ state: "broken", text });

export const reasonOf = (error: unknown) =>
  `${error instanceof Error ? error.message : error}`.replace(/\s+/g, " ").trim().slice(0, 300);

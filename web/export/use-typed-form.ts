import { useState } from "react";
import * as z from "zod";
import { recall } from "../lib/recall.ts";

const Texts = z.record(z.string(), z.string());
const Typed = z.object({ texts: Texts, replies: Texts, withLink: z.boolean().optional() });
type Typed = z.infer<typeof Typed>;

/** Keeps what was typed into a pull request's form for this tab, since a fix or an update closes the form. */
export function useTypedForm(sessionId: string) {
  const key = `pull-form:${sessionId}`;
  const [typed, setTyped] = useState(() => recall(Typed, sessionStorage.getItem(key)) ?? { texts: {}, replies: {} });
  return {
    ...typed,
    update(changes: Partial<Typed>) {
      setTyped({ ...typed, ...changes });
      sessionStorage.setItem(key, JSON.stringify({ ...typed, ...changes }));
    },
    forget: () => sessionStorage.removeItem(key),
  };
}

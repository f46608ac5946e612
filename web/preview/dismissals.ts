import { proxy } from "valtio/vanilla";
import * as z from "zod";
import { recall } from "../lib/recall.ts";

const Stored = z.object({
  hosts: z.array(z.string()),
  fadedHosts: z.array(z.string()),
  importError: z.string().nullable(),
});
type Dismissed = z.infer<typeof Stored>;

/** The server repeats these notices in every status, so the tab remembers which the user has dismissed. */
export class Dismissals {
  readonly state: Dismissed;
  readonly #key: string;

  constructor(sessionId: string) {
    this.#key = `dismissed:${sessionId}`;
    this.state = proxy(
      recall(Stored, sessionStorage.getItem(this.#key)) ?? { hosts: [], fadedHosts: [], importError: null },
    );
  }

  update(change: Partial<Dismissed>) {
    Object.assign(this.state, change);
    sessionStorage.setItem(this.#key, JSON.stringify(this.state));
  }
}

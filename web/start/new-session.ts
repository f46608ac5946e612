interface SessionFields {
  title: string;
  description: string | null;
}

export interface NewSessionDeps {
  create(fields: SessionFields): Promise<{ id: string }>;
  update(id: string, fields: SessionFields): Promise<unknown>;
  delete(id: string): Promise<unknown>;
}

/** An import needs a session first. This one is reused for every try, and is deleted unless a try succeeds. */
export class NewSession {
  readonly #deps: NewSessionDeps;
  #id: string | null = null;
  #attempt: AbortController | null = null;

  constructor(deps: NewSessionDeps) {
    this.#deps = deps;
  }

  /** Returns the session's id once `fill` has put a project into it. */
  async submit(fields: SessionFields, fill: (id: string, signal: AbortSignal) => Promise<unknown>): Promise<string> {
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    let id = this.#id;
    if (id) await this.#deps.update(id, fields);
    else id = this.#id = (await this.#deps.create(fields)).id;

    // The form may have closed while there was no session to delete yet.
    if (signal.aborted) await this.discard();
    else await fill(id, signal);
    signal.throwIfAborted();
    this.#id = null;
    return id;
  }

  async discard() {
    this.#attempt?.abort();
    const id = this.#id;
    this.#id = null;
    // A failure is ignored: the form is closed, and a leftover session can be deleted from the list.
    if (id) await this.#deps.delete(id).catch(() => null);
  }
}

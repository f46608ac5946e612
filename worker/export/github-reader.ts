import * as z from "zod";
import { Stored } from "../storage/stored.ts";
import type { GitHub } from "./github.ts";
import { statusOf } from "./github-failures.ts";

const PREFIX = "github-answer ";
const MAX_PAGES = 5;

export function forgetAnswers(kv: SyncKvStorage) {
  for (const [key] of [...kv.list({ prefix: PREFIX })]) kv.delete(key);
}

/** Reads with conditional requests, because an unchanged answer does not count against the token's rate limit. */
export class GitHubReader {
  constructor(
    private readonly github: GitHub,
    private readonly kv: SyncKvStorage,
    /** Returns false once the session is deleted, so that nothing is written to its storage. */
    private readonly mayStore: () => boolean,
  ) {}

  /** `schema` must accept its own output, which is what is stored. A route keeps one answer for each `slot`. */
  async one<Value>(
    route: string,
    values: Record<string, string | number>,
    schema: z.ZodType<Value>,
    slot = values.page,
  ): Promise<Value> {
    const Kept = z.object({ address: z.string(), etag: z.string(), value: schema });
    const stored = new Stored(this.kv, `${PREFIX}${route} ${slot}`, Kept.optional().catch(undefined));
    const address = JSON.stringify(values);
    const kept = stored.get();
    const headers = kept?.address === address ? { "if-none-match": kept.etag } : {};
    try {
      const answer = await this.github.request(route, { ...values, headers });
      const value = schema.parse(answer.data);
      const { etag } = answer.headers;
      if (etag && this.mayStore()) stored.set({ address, etag, value });
      return value;
    } catch (error) {
      if (kept && statusOf(error) === 304) return kept.value;
      throw error;
    }
  }

  async all<Page, Item>(
    route: string,
    values: Record<string, string | number>,
    schema: z.ZodType<Page>,
    itemsOf: (page: Page) => Item[],
  ): Promise<Item[]> {
    const [items, per_page]: [Item[], number] = [[], 100];
    for (let page = 1; page <= MAX_PAGES && items.length === (page - 1) * per_page; page++)
      items.push(...itemsOf(await this.one(route, { ...values, per_page, page }, schema)));
    return items;
  }
}

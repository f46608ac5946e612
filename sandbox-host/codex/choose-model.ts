import * as z from "zod";
import type { Effort } from "../../worker/protocol/api/messages.ts";
import type { ModelGrant } from "../../worker/protocol/host/model-access.ts";
import type { AppServer } from "./app-server.ts";

/** With this model Codex sends a tool that the ChatGPT plan route refuses. */
const REFUSED_ON_PLANS = "gpt-5.5";

const PlanModels = z
  .object({ models: z.array(z.object({ slug: z.string(), visibility: z.string().optional() })) })
  .transform(({ models }) => models.filter(({ visibility }) => visibility === "list").map(({ slug }) => slug));
const ApiModels = z
  .object({ data: z.array(z.object({ id: z.string() })) })
  .transform(({ data }) => data.map(({ id }) => id));
const CodexModels = z.object({
  data: z.array(z.object({ model: z.string(), isDefault: z.boolean(), description: z.string() })),
});

/** A service that will not list its models may still run one, so a failure here is an empty list. */
async function offeredModels({ baseUrl, bearer }: ModelGrant, signal: AbortSignal): Promise<string[]> {
  const body = await fetch(`${baseUrl}/models`, {
    headers: { authorization: `Bearer ${bearer}` },
    signal: AbortSignal.any([signal, AbortSignal.timeout(5_000)]),
  })
    .then((response) => response.json())
    .catch(() => undefined);
  return z.union([PlanModels, ApiModels]).safeParse(body).data ?? [];
}

export function pickModel({ payer, baseUrl }: ModelGrant, offered: string[], known: string[]): string | undefined {
  // A plan lists its models best first. The API's list has no order, so Codex's own preference decides.
  const best =
    payer === "chatgpt"
      ? offered.find((model) => known.includes(model) && model !== REFUSED_ON_PLANS)
      : known.find((model) => offered.includes(model));
  const isOpenAi = new URL(baseUrl).hostname === "api.openai.com";
  return best ?? (isOpenAi ? undefined : offered[0]) ?? known[0];
}

/** The quick effort takes the model that Codex's own catalogue calls fast, where the account has it. */
export async function chooseModels(
  codex: AppServer,
  grant: ModelGrant,
  signal: AbortSignal,
): Promise<Record<Effort, string | undefined>> {
  if (grant.model) return { quick: grant.model, thorough: grant.model };
  const [offered, { data }] = await Promise.all([
    offeredModels(grant, signal),
    codex.request("model/list", {}, CodexModels),
  ]);
  const known = data.toSorted((a, b) => Number(b.isDefault) - Number(a.isDefault));
  const thorough = pickModel(
    grant,
    offered,
    known.map(({ model }) => model),
  );
  const fast = known.find(
    ({ model, description }) => /^fast\b.*\bcoding\b/i.test(description) && offered.includes(model),
  );
  return { quick: fast?.model ?? thorough, thorough };
}

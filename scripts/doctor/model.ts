import * as z from "zod";
import { WorkerSettings } from "../../worker/protocol/common/settings.ts";
import { broken, type Finding, note, ok, reasonOf } from "./finding.ts";

const TIMEOUT_MS = 15_000;

export const ModelSettings = z.object(WorkerSettings.shape).pick({
  MODEL_BASE_URL: true,
  DEMO_API_KEY: true,
  CODEX_MODEL: true,
  DEMO_MODEL: true,
});

const Models = z.object({ data: z.array(z.object({ id: z.string() })) });

/** Lists the models, which costs nothing. */
export async function checkModel(settings: z.infer<typeof ModelSettings>): Promise<Finding> {
  const { MODEL_BASE_URL: address, DEMO_API_KEY: key } = settings;
  // fetch would quote such a key in its error.
  if (key && /[^ -~]/.test(key)) return broken("DEMO_API_KEY holds a character that no key has: copy it again.");
  const { origin, pathname } = new URL(address);
  const service = origin + pathname;
  let response: Response;
  try {
    const headers = key ? { authorization: `Bearer ${key}` } : undefined;
    response = await fetch(`${address}/models`, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch (error) {
    const reason = reasonOf((error instanceof Error && error.cause) || error).replace(address, service);
    return broken(`${service} cannot be reached (${reason || "no connection"}): check the network and MODEL_BASE_URL.`);
  }

  const { status } = response;
  if (status >= 500) return broken(`${service} answers with error ${status}: check the service, or try again later.`);
  const offered = Models.safeParse(await response.json().catch(() => undefined)).data?.data.map(({ id }) => id);
  if (!key) return note(`${service} answers (${status}). No key or model was tried, because DEMO_API_KEY is not set.`);
  if (status === 401 || status === 403) return broken(`${service} refuses DEMO_API_KEY (${status}): set a valid key.`);
  if (!offered)
    return note(`${service} answers (${status}) but lists no models, so the key is unproven: check MODEL_BASE_URL.`);
  for (const name of ["CODEX_MODEL", "DEMO_MODEL"] as const) {
    const model = settings[name];
    if (model && !offered.includes(model))
      return broken(`${service} does not offer ${model}: unset ${name}, or name a model that it lists.`);
  }
  return ok(`${service} accepts DEMO_API_KEY and lists its models. No paid call was made.`);
}

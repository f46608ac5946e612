import { isDeepStrictEqual } from "node:util";
import type { appValues } from "../storage/app-values.ts";

const MAX_NAMED = 20;

/** The stored names of the others read well enough, with spaces. */
const LABELS: Record<string, string> = {
  root: "app's folder",
  may_save_outside: "consent to saving on outside hosts",
  run_without_isolation: "consent to running without isolation",
};

type Values = Omit<ReturnType<typeof appValues>, "info">;

/** Returns every setting of an app, under the name that the audit log gives it. */
export async function labelledSettings({ settings, guidance, secrets, apiKey, testUsers }: Values) {
  const { env = {}, registry_token } = (await secrets.get()) ?? {};
  const named = Object.entries({ ...settings.get(), ...guidance.get(), registry_token });
  return new Map<string, unknown>([
    ...named.map(([name, value]) => [`the ${LABELS[name] ?? name.replaceAll("_", " ")}`, value] as const),
    ...Object.entries(env).map(([name, value]) => [`the variable ${name}`, value] as const),
    ...testUsers.get().map(({ name, id }) => [`the test user “${name}”`, id] as const),
    ["the team's API key", (await apiKey.get())?.key],
  ]);
}

/** Names the settings that differ, and none of their values. Returns undefined if none does. */
export function describeDifference(before: Map<string, unknown>, after: Map<string, unknown>): string | undefined {
  const differing = [...new Set([...before.keys(), ...after.keys()])].filter(
    (label) => !isDeepStrictEqual(before.get(label), after.get(label)),
  );
  const verbOf = (label: string) =>
    (after.get(label) ?? null) === null ? "removed" : (before.get(label) ?? null) === null ? "set" : "changed";
  const parts = [...Map.groupBy(differing, verbOf)].map(([verb, labels]) => {
    const more = labels.length > MAX_NAMED ? [`${labels.length - MAX_NAMED} more`] : [];
    return `${verb} ${new Intl.ListFormat("en-GB").format([...labels.slice(0, MAX_NAMED), ...more])}`;
  });
  return parts.join("; ") || undefined;
}

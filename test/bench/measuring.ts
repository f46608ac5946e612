import { cpus } from "node:os";
import { setTimeout } from "node:timers/promises";

/** Reads the same clock as a page does. */
export const now = () => performance.timeOrigin + performance.now();

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

const spread = (values) => ({ median: Math.round(percentile(values, 0.5)), p95: Math.round(percentile(values, 0.95)) });

export function compare(product, baseline, unit = "ms") {
  const ratio = Number((percentile(product, 0.5) / percentile(baseline, 0.5)).toFixed(2));
  return { ratio, product: spread(product), baseline: spread(baseline), unit, samples: product.length };
}

export async function until(what, isSo, timeoutMs = 120_000) {
  for (const deadline = now() + timeoutMs; !(await isSo()); await setTimeout(100)) {
    if (now() > deadline) throw new Error(`Gave up waiting until ${what}`);
  }
}

/** Lets what the last sample set off finish, so that it is not charged to the next. A busy machine is not waited out. */
export async function quiet(maxMs = Number(process.env.BENCH_QUIET_MS ?? 10_000)) {
  const WINDOW_MS = 300;
  const busyMs = () => cpus().reduce((sum, { times }) => sum + times.user + times.sys + times.nice, 0);
  for (const deadline = now() + maxMs; now() < deadline; ) {
    const before = busyMs();
    await setTimeout(WINDOW_MS);
    if (busyMs() - before < WINDOW_MS / 3) return;
  }
}

/** Takes each measure in turn, again and again. The first round only warms up. */
export async function alternate(runs, measures) {
  const samples = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let round = 0; round <= runs; round++) {
    for (const [name, measure] of Object.entries(measures)) {
      await quiet();
      const sample = await measure(round);
      console.error(`  ${name} ${JSON.stringify(sample, (_, value) => (value.toFixed ? Math.round(value) : value))}`);
      if (round > 0) samples[name].push(sample);
    }
  }
  return samples;
}

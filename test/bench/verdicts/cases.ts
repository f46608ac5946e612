import { createHash } from "node:crypto";
import { filesOf } from "./apps.ts";
import { faultsIn } from "./faults.ts";
import { harmlessChangesIn } from "./harmless.ts";
import { nodesOf } from "./syntax.ts";

const FAULTS_PER_APP = 26;
const HARMLESS_PER_APP = FAULTS_PER_APP / 2;

const byKind = (cases) => Object.values(Object.groupBy(cases, ({ kind }) => kind));

/** Lists every case that can be made in an app. An id names the same change under every seed. */
export function casesOf(app) {
  const files = filesOf(app);
  const nodes = nodesOf(files);
  const named = (changes, isFault) =>
    byKind(changes).flatMap((group) =>
      group.map((change, index) => ({
        id: `${app.name}-${change.kind}-${index + 1}`,
        app: app.name,
        isFault,
        ...change,
      })),
    );
  return [...named(faultsIn(nodes), true), ...named(harmlessChangesIn(nodes, files), false)];
}

function shuffled(cases, seed) {
  const lots = new Map(cases.map((each) => [each, createHash("sha256").update(`${seed} ${each.id}`).digest()]));
  return cases.toSorted((a, b) => lots.get(a).compare(lots.get(b)));
}

/** Takes one item from each list in turn, until all are used up. */
const dealt = (lists) =>
  lists
    .flatMap((list) => list.map((item, round) => ({ item, round })))
    .sort((a, b) => a.round - b.round)
    .map(({ item }) => item);

/**
 * Every fault is as likely as any other. Harmless changes are drawn from each kind in turn, or most would be attributes.
 * One follows every two faults, so that the first few cases are a sample of all.
 */
export function draw(cases, seed) {
  const mixed = shuffled(cases, seed);
  const faults = mixed.filter(({ isFault }) => isFault).slice(0, FAULTS_PER_APP);
  const harmless = dealt(byKind(mixed.filter(({ isFault }) => !isFault))).slice(0, HARMLESS_PER_APP);
  return harmless.flatMap((change, index) => [...faults.slice(2 * index, 2 * index + 2), change]);
}

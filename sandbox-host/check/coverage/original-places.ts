import { FlattenMap, originalPositionFor } from "@jridgewell/trace-mapping";

type Input = { map: string; places: { line: number; column: number }[] };

/** Where in the source each place of a served script comes from. `map` is JSON, or its `data:` address. */
export default async function originalPlaces({ map, places }: Input) {
  const traced = FlattenMap(map.startsWith("data:") ? await (await fetch(map)).text() : map);
  return places.map(({ line, column }) => originalPositionFor(traced, { line, column: Math.max(0, column - 1) }));
}

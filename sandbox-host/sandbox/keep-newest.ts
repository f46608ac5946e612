/** Drops the entries that were set first. */
export function keepNewest<Key>(map: Map<Key, unknown>, count: number) {
  for (const key of map.keys().take(Math.max(0, map.size - count))) map.delete(key);
}

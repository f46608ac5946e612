/** How many of the items lie before an offset. They must be in the order of their own offsets. */
export function countBefore<Key extends string>(items: Record<Key, number>[], key: Key, offset: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.[key] ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

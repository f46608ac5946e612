import type { Listing } from "../data/types.ts";
import { createStore, useStore } from "./store.ts";

type SortOrder = { id: string; label: string; compare: (a: Listing, b: Listing) => number };

export const SORT_ORDERS: SortOrder[] = [
  { id: "recommended", label: "Recommended", compare: () => 0 },
  { id: "cheapest", label: "Lowest price", compare: (a, b) => a.price.nightly - b.price.nightly },
  { id: "priciest", label: "Highest price", compare: (a, b) => b.price.nightly - a.price.nightly },
  { id: "rating", label: "Best rated", compare: (a, b) => b.rating.average - a.rating.average },
  { id: "reviews", label: "Most reviewed", compare: (a, b) => b.rating.count - a.rating.count },
];

export const sortOrderStore = createStore("recommended");

export function useSorted(listings: Listing[]): Listing[] {
  const chosenId = useStore(sortOrderStore);
  const order = SORT_ORDERS.find(({ id }) => id === chosenId);
  return listings.toSorted((a, b) => order?.compare(a, b) ?? 0);
}

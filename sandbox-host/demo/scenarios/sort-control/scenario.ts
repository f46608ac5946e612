import { insertAfter, wrapCallInHook } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const sortControl: Scenario = {
  summary: "A menu above the results on the home page now sorts them by price, rating or number of reviews.",
  connections: [
    {
      file: "src/pages/HomePage.tsx",
      name: "useSorted",
      from: "src/state/sort-order.ts",
      edit: wrapCallInHook("filterListings"),
    },
    {
      file: "src/pages/HomePage.tsx",
      name: "SortMenu",
      from: "src/components/SortMenu.tsx",
      edit: insertAfter("ResultCount"),
    },
  ],
  tests: [
    {
      title: "A guest sorts the homes by price, rating and reviews",
      steps: [
        { go_to: "/" },
        ...[
          ["Lowest price", "Bamboo hut above the rice terraces", "Bungalow over a clear lagoon"],
          ["Highest price", "Modern villa on the sand", "Garden house facing"],
          ["Best rated", "Blue dome above the sea", "Surf camper by the point break"],
          ["Most reviewed", "Bamboo hut above the rice terraces", "Bungalow over a clear lagoon"],
        ].flatMap(([option = "", ...order]) => [{ choose: "Sort by", option }, { expect_order: order }]),
      ],
    },
  ],
};

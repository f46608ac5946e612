import { insertAfter, passResultToHook } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const recentlyViewed: Scenario = {
  summary:
    "The home page now has a Recently viewed row under the categories. Open a home and come back to see it fill up.",
  connections: [
    {
      file: "src/pages/ListingPage.tsx",
      name: "useRememberVisit",
      from: "src/state/recently-viewed.ts",
      edit: passResultToHook("findListing"),
    },
    {
      file: "src/pages/HomePage.tsx",
      name: "RecentlyViewed",
      from: "src/components/RecentlyViewed.tsx",
      edit: insertAfter("CategoryBar"),
    },
  ],
  tests: [
    {
      title: "A home that a guest has opened waits on the home page, the newest first",
      steps: [
        { go_to: "/" },
        { expect: "Open any home and it will wait for you here" },
        { go_to: "/listings/caldera-house" },
        { go_to: "/listings/surf-camper" },
        { go_to: "/listings/no-such-home" },
        { go_to: "/" },
        { expect_order: ["Byron Bay", "Oia"], within: "Recently viewed" },
      ],
    },
  ],
};

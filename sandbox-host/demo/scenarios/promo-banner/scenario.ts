import { insertBefore, spreadIntoArray } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const promoBanner: Scenario = {
  summary:
    "A banner at the top of every page now offers 15% off stays of a week or more. Pick seven nights on any home to see the discount in its price.",
  connections: [
    {
      file: "src/lib/pricing.ts",
      name: "weeklyDiscount",
      from: "src/lib/weekly-discount.ts",
      edit: spreadIntoArray("hostCharges", ["lodging", "nights"]),
    },
    {
      file: "src/App.tsx",
      name: "PromoBanner",
      from: "src/components/PromoBanner.tsx",
      edit: insertBefore("Header"),
    },
  ],
  tests: [
    {
      title: "The banner shows, and a guest can dismiss it",
      steps: [
        { go_to: "/" },
        { expect: "Stay a week, save 15%" },
        { click: "Dismiss promotion" },
        { expect_not: "Stay a week, save 15%" },
      ],
    },
    {
      title: "Seven nights get the discount, and five do not",
      steps: [
        { go_to: "/listings/caldera-house" },
        { expect_not: "Weekly discount" },
        { click: "Check-in" },
        { click: "Next month" },
        { click: "Next month" },
        { click: "10," },
        { click: "17," },
        { expect: "Weekly discount" },
      ],
    },
  ],
};

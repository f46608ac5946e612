import { insertBefore, replaceElement } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const totalPrice: Scenario = {
  summary:
    "Each card now shows the price of the whole stay, with fees and before taxes, for the guest's dates or else five nights. A switch above the results goes back to nightly prices.",
  connections: [
    {
      file: "src/components/ListingCard.tsx",
      name: "CardPrice",
      from: "src/components/CardPrice.tsx",
      edit: replaceElement("NightlyPrice", ["listing"]),
    },
    {
      file: "src/pages/HomePage.tsx",
      name: "TotalPriceSwitch",
      from: "src/components/TotalPriceSwitch.tsx",
      edit: insertBefore("FilterButton"),
    },
  ],
  tests: [
    {
      title: "Cards show the price of the whole stay, until the switch is turned off",
      steps: [
        { go_to: "/" },
        { expect: "before taxes · 5 nights" },
        { click: "Total before taxes" },
        { expect_not: "before taxes · 5 nights" },
      ],
    },
  ],
};

import { insertBefore } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const mapView: Scenario = {
  summary:
    "The home page now has a map with a pin for each home, showing its nightly price. The pins follow the search and the filters, and a click on one previews the home.",
  connections: [
    {
      file: "src/pages/HomePage.tsx",
      name: "ResultsMap",
      from: "src/components/ResultsMap.tsx",
      edit: insertBefore("ListingGrid", ["listings"]),
    },
  ],
  tests: [
    {
      title: "A guest picks a price on the map and sees that home",
      steps: [
        { go_to: "/" },
        { click: "$342", within: "Map of homes" },
        { expect: "Oia, Greece", role: "link", within: "Map of homes" },
        { click: "$342", within: "Map of homes" },
        { expect: "Pick a price to see the home" },
      ],
    },
    {
      title: "The map goes when a search finds nothing",
      steps: [
        { go_to: "/" },
        { expect: "Pick a price to see the home" },
        { type: "Where", text: "Nowhere at all" },
        { expect_not: "Pick a price to see the home" },
      ],
    },
  ],
};

import { insertBefore } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const guestFavorites: Scenario = {
  summary:
    "Homes rated 4.9 or higher now carry a Guest favorite badge on their card, and a note that explains it on their own page.",
  connections: [
    {
      file: "src/components/ListingCard.tsx",
      name: "GuestFavoriteBadge",
      from: "src/components/GuestFavoriteBadge.tsx",
      edit: insertBefore("WishlistButton", ["listing"]),
    },
    {
      file: "src/pages/ListingPage.tsx",
      name: "GuestFavoriteNote",
      from: "src/components/GuestFavoriteNote.tsx",
      edit: insertBefore("HostSummary", ["listing"]),
    },
  ],
  tests: [
    {
      title: "A home rated 4.9 or higher has the badge and the note, and another has neither",
      steps: [
        { go_to: "/" },
        { expect: "Guest favorite", within: "Blue dome above the sea" },
        { expect_not: "Guest favorite", within: "Surf camper by the point break" },
        { go_to: "/listings/caldera-house" },
        { expect: "One of our best-rated homes" },
        { go_to: "/listings/surf-camper" },
        { expect_not: "One of our best-rated homes" },
      ],
    },
  ],
};

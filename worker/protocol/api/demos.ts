/** These prepared changes to the demo need no model. `prompt` goes to Codex when one no longer fits the code. */
export const SCENARIOS = [
  {
    name: "dark-mode",
    title: "Dark mode",
    prompt: "Add a dark mode, with a toggle in the header.",
    description: "Switches the whole site to a dark theme, with a header button that goes back to light.",
  },
  {
    name: "total-price",
    title: "Total price",
    prompt: "Show the total price before taxes on each listing card, with a switch to go back to nightly prices.",
    description: "Cards show what the whole stay costs, fees included, instead of the nightly rate.",
  },
  {
    name: "map-view",
    title: "Map view",
    prompt: "Add a map above the results, with a price pin for each home.",
    description: "Puts the results on a map whose pins follow the search and the filters.",
  },
  {
    name: "guest-favorites",
    title: "Guest favorite badges",
    prompt: "Put a Guest favorite badge on the best-rated homes.",
    description: "Marks the homes rated 4.9 or higher, on their cards and on their pages.",
  },
  {
    name: "sort-control",
    title: "Sort results",
    prompt: "Let guests sort the results by price, rating or number of reviews.",
    description: "Adds a sort menu above the results.",
  },
  {
    name: "promo-banner",
    title: "Promo banner",
    prompt: "Add a banner promoting 15% off stays of a week or more, and apply the discount when booking.",
    description: "Announces a weekly discount at the top of every page and takes it off the price.",
  },
  {
    name: "recently-viewed",
    title: "Recently viewed",
    prompt: "Show recently viewed homes at the top of the home page.",
    description: "Adds a row that leads guests back to the homes they last opened.",
  },
] as const;

export type ScenarioName = (typeof SCENARIOS)[number]["name"];

export const QUICK_START: { title: string; steps: { title: string; description: string }[] } = {
  title: "Change this app in a minute",
  steps: [
    {
      title: "Pick a suggestion",
      description: "Each one is a prepared change. It needs no model and shows in the preview right away.",
    },
    {
      title: "Reword anything",
      description: 'Type Change "Become a host" to "List your home". Text changes need no model either.',
    },
    {
      title: "Click around",
      description: "The preview is the real app: search, open a home, reserve a stay.",
    },
    {
      title: "Ask for anything else",
      description: "Describe it in your own words. If that needs a model, the reply offers to connect one.",
    },
  ],
};

import { insertBefore } from "../edits.ts";
import type { Scenario } from "../scenario.ts";

export const darkMode: Scenario = {
  summary:
    "The site now has a dark theme on every page. The button in the header switches between dark and light, and remembers the choice.",
  connections: [
    {
      file: "src/components/Header.tsx",
      name: "ThemeToggle",
      from: "src/components/ThemeToggle.tsx",
      edit: insertBefore("MainNav"),
    },
  ],
  tests: [
    {
      title: "A guest switches from dark to light, and it stays so after a reload",
      steps: [
        { go_to: "/" },
        { expect_value: "Dark mode", is: true },
        { click: "Dark mode" },
        { reload: true },
        { expect_value: "Dark mode", is: false },
      ],
    },
  ],
};

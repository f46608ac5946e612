import { Moon, Sun } from "lucide-react";
import { Button } from "./button.tsx";

/** Choosing the system's theme clears the stored choice, so that the page follows the system again. */
function toggleTheme() {
  const dark = document.documentElement.classList.toggle("dark-mode");
  if (dark === matchMedia("(prefers-color-scheme: dark)").matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "dark" : "light");
}

export const ThemeToggle = () => (
  <Button variant="ghost" size="icon" aria-label="Switch theme" title="Switch theme" onClick={toggleTheme}>
    <Moon className="dark:hidden" />
    <Sun className="not-dark:hidden" />
  </Button>
);

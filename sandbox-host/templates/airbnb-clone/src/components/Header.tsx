import { Link } from "react-router";
import { Logo } from "./Logo.tsx";

export function Header() {
  return (
    <header className="page-width flex items-center justify-between py-4">
      <Logo />
      <input type="text" aria-label="Where" placeholder="Anywhere" />
      <Link to="/host">Become a host</Link>
    </header>
  );
}

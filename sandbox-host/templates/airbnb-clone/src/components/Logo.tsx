import { Link } from "react-router";

export function Logo() {
  return (
    <Link to="/" className="flex items-center gap-1.5 text-2xl font-bold tracking-tighter text-brand">
      <svg viewBox="0 0 32 32" className="size-8 fill-current" aria-hidden="true">
        <path
          fillRule="evenodd"
          d="M3 16a13 13 0 0 1 26 0v11a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3zM16 8.5a4 4 0 1 0 0 8 4 4 0 0 0 0-8M7 26h18v-3c-3-3-6-3-9 0-3-4-6-4-9-2z"
        />
      </svg>
      tarry
    </Link>
  );
}

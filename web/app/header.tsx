import { lazy, Suspense, useState } from "react";
import { Link, NavLink } from "react-router";
import { useSnapshot } from "valtio";
import { identity } from "../lib/identity.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { ThemeToggle } from "../ui/theme-toggle.tsx";
import { Wordmark } from "../ui/wordmark.tsx";

const AccountName = lazy(() => import("../auth/account-name.tsx"));
const SignInDialog = lazy(() => import("../auth/sign-in-dialog.tsx"));
const SignOutButton = lazy(() => import("../auth/sign-out-button.tsx"));

const NAV_LINK = buttonClass({
  variant: "ghost",
  size: "sm",
  className: "max-[23rem]:px-1.5! aria-[current=page]:bg-sunken aria-[current=page]:text-ink",
});

export function Header() {
  const { user, restoring } = useSnapshot(identity);
  const [signingIn, setSigningIn] = useState(false);

  return (
    <header className="sticky top-0 z-20 flex shrink-0 items-center gap-1 border-b bg-canvas px-3 sm:gap-4 sm:px-5">
      <Link to="/" className="my-3 shrink-0 rounded-md">
        <Wordmark markOnlyOnPhones={user !== null} />
      </Link>
      <nav aria-label="Main" className="flex items-center sm:gap-1">
        <NavLink to="/" end className={NAV_LINK}>
          Home
        </NavLink>
        {user && (
          <>
            <NavLink to="/chat" className={NAV_LINK}>
              Chat
            </NavLink>
            <NavLink to="/dashboard" className={NAV_LINK}>
              Account
            </NavLink>
          </>
        )}
      </nav>
      <div className="flex min-w-0 flex-1 basis-0 items-center justify-end gap-1 sm:gap-2">
        <Suspense>{user && <AccountName email={user.email} />}</Suspense>
        <ThemeToggle />
        <Suspense>{user && <SignOutButton />}</Suspense>
        {!user && !restoring && (
          <Button size="sm" onClick={() => setSigningIn(true)}>
            Sign In
          </Button>
        )}
      </div>
      <Suspense>{signingIn && <SignInDialog onClose={() => setSigningIn(false)} />}</Suspense>
    </header>
  );
}

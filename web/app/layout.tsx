import { lazy, Suspense, useEffect } from "react";
import { Outlet, useLocation } from "react-router";
import { useSnapshot } from "valtio";
import { identity } from "../lib/identity.ts";
import { buttonClass } from "../ui/button.tsx";
import { Loading } from "../ui/spinner.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Header } from "./header.tsx";
import { useIdentityLifecycle } from "./use-identity-lifecycle.ts";

const IsolationBanner = lazy(() => import("./isolation-banner.tsx"));

export function Layout() {
  useIdentityLifecycle();
  const { pathname } = useLocation();
  const { restoring } = useSnapshot(identity);
  const isLanding = pathname === "/";
  const loading = <Loading label="Loading…" />;

  // biome-ignore lint/correctness/useExhaustiveDependencies: each screen starts at its top
  useEffect(() => void scrollTo(0, 0), [pathname]);

  return (
    <div className="flex min-h-dvh flex-col has-data-fills-screen:h-dvh">
      <a
        href="#main"
        className={buttonClass({ variant: "primary", className: "fixed top-2 left-2 z-50 not-focus:-translate-y-20" })}
      >
        Skip to content
      </a>
      <Header />
      <Suspense>{!isLanding && <IsolationBanner />}</Suspense>
      <main id="main" tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
        <Suspense fallback={loading}>{restoring && !isLanding ? loading : <Outlet />}</Suspense>
      </main>
      <Toasts />
    </div>
  );
}

import { lazy, Suspense, useEffect } from "react";
import { Outlet, useLocation } from "react-router";
import { useSnapshot } from "valtio";
import { COMPOSER_ID } from "../chat/composer-focus.ts";
import { identity } from "../lib/identity.ts";
import { buttonClass } from "../ui/button.tsx";
import { Loading } from "../ui/spinner.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Header } from "./header.tsx";
import { useIdentityLifecycle } from "./use-identity-lifecycle.ts";

const HostBanners = lazy(() => import("./host-banners.tsx"));

const SKIP_LINK = buttonClass({ variant: "primary", className: "fixed top-2 left-2 z-50 not-focus:-translate-y-20" });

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
      {/^\/chat\/[^/]+$/.test(pathname) && (
        <a href={`#${COMPOSER_ID}`} className={SKIP_LINK}>
          Skip to chat
        </a>
      )}
      <a href="#main" className={SKIP_LINK}>
        Skip to content
      </a>
      <Header />
      <Suspense>{!isLanding && <HostBanners />}</Suspense>
      <main id="main" tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
        <Suspense fallback={loading}>{restoring && !isLanding ? loading : <Outlet />}</Suspense>
      </main>
      <Toasts />
    </div>
  );
}

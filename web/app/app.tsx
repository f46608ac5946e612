import { QueryClientProvider } from "@tanstack/react-query";
import { lazy, Suspense } from "react";
import { BrowserRouter, Route, Routes } from "react-router";
import type { CONNECT_PATH } from "../../worker/protocol/api/codex-auth.ts";
import type { RETURN_PATH } from "../../worker/protocol/page/outside-pages.ts";
import { LandingPage } from "../landing/landing-page.tsx";
import { queryClient } from "../lib/query-client.ts";
import { ErrorBoundary } from "./error-boundary.tsx";
import { Layout } from "./layout.tsx";
import { NotFoundPage } from "./not-found-page.tsx";
import { preloadWorkspace, WorkspaceRoute } from "./workspace-route.tsx";

const DemoPage = lazy(() => import("../demo/demo-page.tsx"));
const SignUpPage = lazy(() => import("../auth/sign-up-page.tsx"));
const LoginPage = lazy(() => import("../auth/login-page.tsx"));
const DashboardPage = lazy(() => import("../dashboard/dashboard-page.tsx"));
const StartPage = lazy(() => import("../start/start-page.tsx"));
const AppPage = lazy(() => import("../apps/app-page.tsx"));
const ComparePage = lazy(() => import("../compare/compare-page.tsx"));
const InvitePage = lazy(() => import("../apps/invite-page.tsx"));
const ReviewPage = lazy(() => import("../reviewer/review-page.tsx"));
const ConnectPage = lazy(() => import("../codex/connect-page.tsx"));
const WindowReturnPage = lazy(() => import("../preview/window-return-page.tsx"));

// Importing these constants would pull zod into the first load, so they are repeated. Their types keep them equal.
const returnPath: typeof RETURN_PATH = "/signed-in-elsewhere";
const connectPath: typeof CONNECT_PATH = "/connect-codex";

export function App() {
  return (
    <ErrorBoundary>
      <QueryClientProvider client={queryClient}>
        <BrowserRouter>
          <Suspense>
            <Routes>
              <Route path={connectPath} element={<ConnectPage />} />
              <Route path={returnPath} element={<WindowReturnPage />} />
              <Route path="review/:token" element={<ReviewPage />} />
              <Route element={<Layout />}>
                <Route index element={<LandingPage />} />
                <Route path="demo" element={<DemoPage preloadWorkspace={preloadWorkspace} />} />
                <Route path="signup" element={<SignUpPage />} />
                <Route path="login" element={<LoginPage />} />
                <Route path="dashboard" element={<DashboardPage />} />
                <Route path="apps/:appId" element={<AppPage />} />
                <Route path="invite/:token" element={<InvitePage />} />
                <Route path="chat" element={<StartPage />} />
                <Route path="chat/:sessionId" element={<WorkspaceRoute />} />
                <Route path="chat/:sessionId/compare" element={<ComparePage />} />
                <Route path="*" element={<NotFoundPage />} />
              </Route>
            </Routes>
          </Suspense>
        </BrowserRouter>
      </QueryClientProvider>
    </ErrorBoundary>
  );
}

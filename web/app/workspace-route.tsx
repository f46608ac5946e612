import { type ComponentType, lazy, useState } from "react";

const load = () => import("../workspace/workspace-page.tsx");
const Lazy = lazy(load);
let Loaded: ComponentType | undefined;

/** A failure is ignored, because showing the page tries again and reports it. */
export async function preloadWorkspace() {
  Loaded = (await load().catch(() => undefined))?.default;
}

/** A preloaded page skips the Suspense fallback, which React would keep on screen for 300 ms. */
export function WorkspaceRoute() {
  const [Page] = useState(() => Loaded ?? Lazy);
  return <Page />;
}

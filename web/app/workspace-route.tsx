import { type ComponentType, lazy, useState } from "react";

const load = () => import("../workspace/workspace-page.tsx");
const Lazy = lazy(load);
let Loaded: ComponentType | undefined;

/** If this fails, showing the page tries again and reports it. */
export async function preloadWorkspace() {
  Loaded = (await load().catch(() => undefined))?.default;
}

/** Once preloaded it shows no fallback, which React would keep on screen for 300 ms. */
export function WorkspaceRoute() {
  const [Page] = useState(() => Loaded ?? Lazy);
  return <Page />;
}

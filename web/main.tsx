import "@fontsource-variable/inter";
import "./ui/styles.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { preloadWorkspace } from "./app/workspace-route.tsx";

// zod loads later and would probe for eval, which the content security policy reports as a violation.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root element");

const opensWorkspace = location.pathname.startsWith("/chat/");
void (opensWorkspace ? preloadWorkspace() : Promise.resolve()).then(() =>
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  ),
);

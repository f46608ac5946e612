// The scaffolders of these three download their templates from GitHub, so each is a minimal project of our own.
import { manifest } from "../../support/archives.ts";
import { PICTURE } from "../file-edits.ts";

const deepRoute = { link: "Order 7", path: "/orders/7", text: "One order" };
const HOME = '<h1>Our storefront</h1><a href="/orders/7">Order 7</a>';
const ORDER = '<h1>One order</h1><img src="/logo.svg" alt="" />';

export const nuxt = {
  name: "Nuxt",
  manager: "pnpm 11",
  package: "nuxt",
  from: "git",
  detected: { project_type: "nuxt", package_manager: "pnpm", confidence: 1 },
  edit: { text: "Our storefront", file: "app/pages/index.vue" },
  deepRoute,
  files: () => ({
    "package.json": manifest({
      type: "module",
      packageManager: "pnpm@11.29.1",
      scripts: { dev: "nuxt dev -o --host --port 3100", build: "nuxt build", postinstall: "nuxt prepare" },
      dependencies: { nuxt: "4.7.1", vue: "^3.5.0" },
    }),
    "nuxt.config.ts":
      'export default defineNuxtConfig({ compatibilityDate: "2025-07-15", devtools: { enabled: true } });\n',
    "app/app.vue": "<template><NuxtPage /></template>\n",
    "app/pages/index.vue": `<template><main>${HOME}</main></template>\n`,
    "app/pages/orders/[id].vue": `<template><main>${ORDER}</main></template>\n`,
    "public/logo.svg": PICTURE,
  }),
};

const astroPage = (body) => `---\n---\n<html lang="en"><head><title>Shop</title></head><body>${body}</body></html>\n`;

export const astro = {
  name: "Astro",
  manager: "bun",
  package: "astro",
  from: "zip",
  detected: { project_type: "astro", package_manager: "bun", confidence: 1 },
  edit: { text: "Our storefront", file: "src/pages/index.astro" },
  deepRoute,
  files: () => ({
    "package.json": manifest({
      type: "module",
      scripts: { dev: "astro dev --open --host", build: "astro build", start: "astro preview" },
      dependencies: { astro: "7.5.1" },
    }),
    "bun.lock": "{}",
    "astro.config.mjs": 'import { defineConfig } from "astro/config";\nexport default defineConfig({});\n',
    "src/pages/index.astro": astroPage(HOME),
    "src/pages/orders/7.astro": astroPage(ORDER),
    "public/logo.svg": PICTURE,
  }),
};

const ROOT_ROUTE = `import { Links, Meta, Outlet, Scripts } from "react-router";

export default function App() {
  return (
    <html lang="en">
      <head><meta charSet="utf-8" /><Meta /><Links /></head>
      <body><Outlet /><Scripts /></body>
    </html>
  );
}
`;

export const reactRouter = {
  name: "React Router",
  manager: "npm",
  package: "react-router",
  from: "git",
  detected: { project_type: "react-router", package_manager: "npm", confidence: 1 },
  edit: { text: "Our storefront", file: "app/home.tsx" },
  deepRoute,
  files: () => ({
    "package.json": manifest({
      type: "module",
      scripts: { dev: "react-router dev", start: "react-router-serve ./build/server/index.js" },
      dependencies: {
        "@react-router/node": "8.5.5",
        "react-router": "8.5.5",
        isbot: "^5",
        react: "19.3.1",
        "react-dom": "19.3.1",
      },
      devDependencies: { "@react-router/dev": "8.5.5", vite: "8.4.5" },
    }),
    "react-router.config.ts": "export default { ssr: true };\n",
    "vite.config.ts":
      'import { reactRouter } from "@react-router/dev/vite";\nexport default { plugins: [reactRouter()] };\n',
    "app/root.tsx": ROOT_ROUTE,
    "app/routes.ts":
      'import { index, route } from "@react-router/dev/routes";\nexport default [index("home.tsx"), route("orders/:id", "order.tsx")];\n',
    "app/home.tsx": `export default function Home() {\n  return <main>${HOME}</main>;\n}\n`,
    "app/order.tsx": `export default function Order() {\n  return <main>${ORDER}</main>;\n}\n`,
    "public/logo.svg": PICTURE,
  }),
};

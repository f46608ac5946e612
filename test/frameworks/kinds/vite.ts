import { inFolder, withManifest, withText } from "../file-edits.ts";
import { lockFile, scaffold } from "../scaffold.ts";

const createVite = (template) =>
  scaffold(`create-vite@9.4.1 app --template ${template} --no-interactive --no-immediate`);

export const viteReact = {
  name: "Vite React",
  manager: "npm",
  package: "vite",
  from: "zip",
  wrapper: "Shop main",
  detected: { project_type: "vite-react", package_manager: "npm", confidence: 1 },
  edit: { text: "Get started", file: "src/App.tsx" },
  deepRoute: { link: "Order 7", path: "/shop/orders/7", text: "Get started" },
  async files() {
    let files = await createVite("react-ts");
    files = { ...files, ...(await lockFile("npm", files)) };
    // The new dependency makes the lock file stale.
    const scripts = { dev: "vite --open --host shop.corp.example --port 3005" };
    files = withManifest(files, { scripts, dependencies: { clsx: "2.1.1" } });
    files = withText(files, "vite.config.ts", "plugins:", "base: '/shop/',\n  plugins:");
    files = withText(files, "src/App.tsx", "</h1>", '</h1><a href="/shop/orders/7">Order 7</a>');
    return inFolder(this.wrapper, files);
  },
};

export const viteVue = {
  name: "Vite Vue",
  manager: "pnpm 10",
  package: "vue",
  from: "git",
  detected: { project_type: "vite-vue", package_manager: "pnpm", root: "frontend" },
  edit: { text: "Get started", file: "frontend/src/components/HelloWorld.vue" },
  async files() {
    const files = await createVite("vue-ts");
    const locks = { ...(await lockFile("pnpm", files)), ...(await lockFile("npm", files)) };
    const app = withManifest({ ...files, ...locks }, { engines: { node: "16.x" } });
    return { "README.md": "# Shop\n", "backend/main.py": "print('api')\n", ...inFolder("frontend", app) };
  },
};

export const viteSvelte = {
  name: "Vite Svelte",
  manager: "Yarn 4",
  package: "svelte",
  from: "zip",
  detected: { project_type: "vite-svelte", package_manager: "yarn" },
  edit: { text: "Get started", file: "src/App.svelte" },
  async files() {
    const files = withManifest(await createVite("svelte-ts"), { packageManager: "yarn@4.18.1" });
    return { ...files, ...(await lockFile("yarn4", files)) };
  },
};

export const svelteKit = {
  name: "SvelteKit",
  manager: "pnpm 10",
  package: "@sveltejs/kit",
  from: "git",
  detected: { project_type: "sveltekit", package_manager: "pnpm", confidence: 1 },
  edit: { text: "Welcome to SvelteKit", file: "src/routes/+page.svelte" },
  async files() {
    const files = await scaffold("sv@0.17.1 create app --template minimal --types ts --no-add-ons --no-install");
    // Its .npmrc says engine-strict.
    const untidy = { engines: { node: "18.x" }, dependencies: { clsx: "2.1.1" } };
    return withManifest({ ...files, ...(await lockFile("pnpm", files)) }, untidy);
  },
};

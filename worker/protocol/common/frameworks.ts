export type Framework = {
  id: string;
  name: string;
  port: number;
  /** The app must depend on all of these packages. */
  packages: string[];
  /** A matching file in the app's folder confirms the framework. */
  marker?: RegExp;
  /** This command starts the app when no script does. Without a command, the app's main file is run. */
  command?: string;
  /** This matches the program that a start script runs. */
  program?: RegExp;
  /** This matches a script that serves a finished build, and so would never show an edit. */
  productionScript?: RegExp;
  /** This tells an app from a library: an app has an index.html, or a matching script that serves one. */
  pageScript?: RegExp;
  /** An edit reaches the page by hot reload, by a server restart, or by a page reload. */
  refresh: "hot" | "restart" | "reload";
  /** These variables override the project's own. */
  env?: Record<string, string>;
};

const config = (name: string) => new RegExp(`^${name}\\.config\\.[cm]?[jt]s$`);

const VITE = {
  port: 5173,
  marker: config("vite"),
  command: "vite",
  program: /\bvite\b/,
  productionScript: /\bvite preview\b/,
  refresh: "hot",
} as const;

const VITE_APP = { ...VITE, pageScript: /\bvite(?!\s+build)\b/ } as const;

const NODE_SERVER = {
  port: 3000,
  marker: /^(src\/)?(server|app|index|main)\.[cm]?[jt]s$|^bin\/www$/,
  program: /\b(node|nodemon|tsx|ts-node|ts-node-dev|nest|fastify|bun(?! run build| x))\b/,
  refresh: "restart",
} as const;

export const PLAIN_NODE: Framework = { id: "node", name: "Node server", packages: [], ...NODE_SERVER };

export const STATIC_SITE: Framework = {
  id: "static",
  name: "Static HTML",
  port: 8080,
  packages: [],
  marker: /^index\.html?$/i,
  refresh: "reload",
};

/** The first entry whose packages are all present wins, so more specific entries come first. */
export const NODE_FRAMEWORKS: Framework[] = [
  {
    id: "next",
    name: "Next.js",
    port: 3000,
    packages: ["next"],
    marker: /^next\.config\.[cm]?[jt]s$|^(src\/)?(app|pages)\//,
    command: "next dev",
    program: /\bnext\b/,
    productionScript: /\bnext start\b/,
    refresh: "hot",
  },
  {
    id: "nuxt",
    name: "Nuxt",
    port: 3000,
    packages: ["nuxt"],
    marker: config("nuxt"),
    command: "nuxt dev",
    program: /\bnux[ti]\b/,
    productionScript: /\bnux[ti] (start|preview)\b|\.output\//,
    refresh: "hot",
  },
  { id: "sveltekit", name: "SvelteKit", packages: ["@sveltejs/kit"], ...VITE, productionScript: /preview|\bbuild\b/ },
  {
    id: "astro",
    name: "Astro",
    port: 4321,
    packages: ["astro"],
    marker: config("astro"),
    command: "astro dev",
    program: /\bastro\b/,
    productionScript: /\bastro preview\b|\bdist\//,
    refresh: "hot",
  },
  {
    id: "angular",
    name: "Angular",
    port: 4200,
    packages: ["@angular/core", "@angular/cli"],
    marker: /^angular\.json$/,
    command: "ng serve",
    program: /\bng\b/,
    productionScript: /\bdist\//,
    refresh: "hot",
    // One thread for each of the host's cores would exceed the sandbox's memory limit.
    env: { NG_BUILD_MAX_WORKERS: "1" },
  },
  {
    id: "create-react-app",
    name: "Create React App",
    port: 3000,
    packages: ["react-scripts"],
    marker: /^public\/index\.html$/,
    command: "react-scripts start",
    program: /\b(react-scripts|craco|react-app-rewired)\b/,
    productionScript: /\bserve -s\b/,
    refresh: "hot",
    env: {
      // These make the hot-reload socket use the page's own address.
      WDS_SOCKET_PORT: "0",
      HOST: "0.0.0.0",
      HTTPS: "false",
      // Before version 5, react-scripts hashes with MD4, which Node disables from 17 on.
      NODE_OPTIONS: "--openssl-legacy-provider",
    },
  },
  {
    id: "react-router",
    name: "React Router",
    port: 5173,
    packages: ["@react-router/dev"],
    marker: config("react-router"),
    command: "react-router dev",
    program: /\breact-router\b/,
    productionScript: /\breact-router-serve\b/,
    refresh: "hot",
  },
  { id: "vite-vue", name: "Vue with Vite", packages: ["vite", "vue"], ...VITE_APP },
  { id: "vite-svelte", name: "Svelte with Vite", packages: ["vite", "svelte"], ...VITE_APP },
  { id: "vite-react", name: "React with Vite", packages: ["vite", "react"], ...VITE_APP },
  { id: "vite", name: "Vite", packages: ["vite"], ...VITE_APP },
  { id: "express", name: "Express", packages: ["express"], ...NODE_SERVER },
  { id: "fastify", name: "Fastify", packages: ["fastify"], ...NODE_SERVER },
  { id: "koa", name: "Koa", packages: ["koa"], ...NODE_SERVER },
  PLAIN_NODE,
  STATIC_SITE,
];

const PYTHON_SERVER = { packages: [], refresh: "restart" } satisfies Partial<Framework>;

export const DJANGO: Framework = { id: "django", name: "Django", port: 8000, marker: /^manage\.py$/, ...PYTHON_SERVER };
export const FASTAPI: Framework = { id: "fastapi", name: "FastAPI", port: 8000, ...PYTHON_SERVER };
export const FLASK: Framework = { id: "flask", name: "Flask", port: 5000, ...PYTHON_SERVER };

export const FRAMEWORKS = [...NODE_FRAMEWORKS, DJANGO, FASTAPI, FLASK];

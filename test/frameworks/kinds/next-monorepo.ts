import { expect } from "vitest";
import { manifest } from "../../support/archives.ts";
import { serveOnLoopback } from "../../support/loopback.ts";
import { startNpmRegistry } from "../../support/npm-registry.ts";
import { inFolder, withManifest } from "../file-edits.ts";
import { editText } from "../journey.ts";
import { createNextApp } from "./next.ts";

const REGISTRY_TOKEN = "dummy-registry-token";

const HOME_PAGE = `import brand from "@company/brand";
import { Banner } from "@shop/ui";
import { cookies } from "next/headers";
import { redirect } from "next/navigation";

async function signIn(form: FormData) {
  "use server";
  (await cookies()).set("user", String(form.get("name")), { httpOnly: true, sameSite: "lax" });
  redirect("/account");
}

export default async function Home() {
  const stock = await (await fetch(\`\${process.env.API_URL}/stock\`, { cache: "no-store" })).text();
  return (
    <main>
      <Banner />
      <p>{brand}</p>
      <p>{stock}</p>
      <form action={signIn}><input name="name" aria-label="Name" /><button type="submit">Sign in</button></form>
    </main>
  );
}
`;

const ACCOUNT_PAGE = `import { cookies } from "next/headers";
import { redirect } from "next/navigation";

export default async function Account() {
  const user = (await cookies()).get("user")?.value ?? redirect("/");
  return <main><h1>Your orders</h1><p>Signed in as {user}</p></main>;
}
`;

/** The company's private registry and its API, both on loopback. */
export async function startCompany() {
  const registry = await startNpmRegistry({ token: REGISTRY_TOKEN });
  await registry.publish("@company/brand", "1.0.0", 'module.exports = "From the private package";');
  const api = await serveOnLoopback((_request, response) => response.end("42 in stock"));
  return {
    registry,
    api,
    hosts: [registry, api].map(({ port }) => `127.0.0.1:${port}`).join(),
    close() {
      registry.close();
      api.close();
    },
  };
}

async function files() {
  const app = withManifest(await createNextApp(), {
    name: "web",
    dependencies: { "@shop/ui": "workspace:*", "@company/brand": "1.0.0" },
  });
  return {
    "package.json": manifest({ private: true, packageManager: "pnpm@12.30.1", scripts: { dev: "pnpm -r dev" } }),
    "pnpm-workspace.yaml": "packages:\n  - apps/*\n  - packages/*\n",
    "packages/ui/package.json": manifest({ name: "@shop/ui", main: "index.tsx", dependencies: { react: "19.3.0" } }),
    "packages/ui/index.tsx": "export function Banner() {\n  return <h1>Shared banner</h1>;\n}\n",
    ...inFolder("apps/web", {
      ...app,
      "next.config.ts": String(app["next.config.ts"]).replace(/^ *(cacheComponents|partialPrefetching):.*\n/gm, ""),
      "app/page.tsx": HOME_PAGE,
      "app/account/page.tsx": ACCOUNT_PAGE,
    }),
  };
}

async function signInAndEdit(scene) {
  const { page, preview } = scene.workspace;
  await preview.getByText("From the private package").waitFor();
  await preview.getByText("42 in stock").waitFor();

  await preview.getByLabel("Name").fill("Ada");
  await preview.getByRole("button", { name: "Sign in" }).click();
  await preview.getByText("Signed in as Ada").waitFor();
  await page.getByTitle("/account", { exact: true }).waitFor();

  await editText(scene, { text: "Your orders", file: "apps/web/app/account/page.tsx" }, "Order history");
  const { verdict } = (await scene.session.messages()).at(-1).result;
  expect(verdict.pages[0]).toEqual({ path: "/account", checked: true });
  expect(await scene.session.logs()).not.toContain(REGISTRY_TOKEN);
  expect(await scene.session.logs()).not.toContain("Update available");
}

export const nextMonorepo = ({ registry, api }) => ({
  name: "Next.js monorepo",
  manager: "pnpm 12",
  package: "next",
  from: "git",
  settings: {
    registry_url: registry.url,
    registry_scope: "@company",
    registry_token: REGISTRY_TOKEN,
    env: `API_URL=${api.url}`,
  },
  detected: { project_type: "next", package_manager: "pnpm", root: "apps/web" },
  edit: { text: "Shared banner", file: "packages/ui/index.tsx" },
  files,
  more: signInAndEdit,
});

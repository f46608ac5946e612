import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { run, say } from "../../support/model-service.ts";
import { withManifest, withText } from "../file-edits.ts";
import { lockFile, scaffold } from "../scaffold.ts";

export async function createNextApp() {
  const flags = "--yes --skip-install --disable-git --ts --app --tailwind --no-linter --use-npm";
  const files = await scaffold(`create-next-app@16.4.3 app ${flags}`);
  // Tests ask nothing of the internet but packages, so the fonts are not fetched from Google.
  const noFonts = "const Geist = (font: { variable: string; subsets: string[] }) => font, Geist_Mono = Geist;";
  return withText(files, "app/layout.tsx", /^import .*"next\/font\/google";/m, noFonts);
}

const CONFIG = `basePath: "/portal",
  headers: async () => [{ source: "/:path*", headers: [{ key: "X-Frame-Options", value: "DENY" }] }],`;

const ORDER_PAGE = `import Image from "next/image";

export default function Order() {
  return <main><h1>One order</h1><Image src="/portal/next.svg" alt="" width={100} height={20} priority /></main>;
}
`;

async function expectCompileErrorCaught(model, { session, workspace }) {
  model.script(
    run("echo 'export const = ;' >> app/page.tsx"),
    say("Done."),
    run("sed -i -e '$d' -e 's/Order 7/Latest order/' app/page.tsx"),
    say("It is repaired."),
  );
  const { result } = await session.ask("Rename the link to the order");
  expect(result).toMatchObject({ kind: "changed", files: ["app/page.tsx"], verdict: { status: "passed", repairs: 1 } });
  expect(model.calls[2].text).toMatch(/app\/page\.tsx:\d+/);
  await workspace.preview.getByText("Latest order").waitFor();
}

async function expectOwnFilesInNoVersion({ session, folder, files }) {
  expect(["next-env.d.ts", ".next"].filter((name) => !existsSync(join(folder, name)))).toEqual([]);
  expect(await readFile(join(folder, "tsconfig.json"), "utf8")).not.toBe(files["tsconfig.json"]);
  expect([...new Set((await session.versions()).flatMap((version) => version.files))]).toEqual(["app/page.tsx"]);
}

export const next = (model) => ({
  name: "Next.js",
  manager: "npm",
  package: "next",
  from: "git",
  detected: { project_type: "next", package_manager: "npm", confidence: 1 },
  edit: { text: "Looking for a starting point", file: "app/page.tsx" },
  deepRoute: { link: "Order 7", path: "/portal/orders/7", text: "One order" },
  async files() {
    // Without these two, and with an incomplete tsconfig.json, Next.js writes files of its own as it starts.
    const { "next-env.d.ts": _types, ".gitignore": _ignored, ...scaffolded } = await createNextApp();
    let files = withManifest(scaffolded, {
      scripts: { dev: "next dev -p 4010 -H portal.corp.example", prepare: "husky" },
      devDependencies: { husky: "9.1.7" },
    });
    files = withText(files, "tsconfig.json", '"esModuleInterop": true,', "");
    files = withText(files, "next.config.ts", "/* config options here */", CONFIG);
    files = withText(files, "app/page.tsx", "</h1>", '</h1><a href="/portal/orders/7">Order 7</a>');
    const added = { "app/orders/7/page.tsx": ORDER_PAGE, ".husky/pre-commit": "npm test\n" };
    return { ...files, ...added, ...(await lockFile("npm", files)) };
  },
  async more(scene) {
    await expectCompileErrorCaught(model, scene);
    await expectOwnFilesInNoVersion(scene);
  },
});

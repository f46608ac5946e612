import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { templateFolder } from "../../../sandbox-host/demo/template-modules.ts";

const PASSWORD = "local-development";

/** Each imported app keeps its data here, with a list of the writes that reached it. */
export const DATA_FILE = "storage/db.json";

const imported = (name) => ({ name, folder: join(import.meta.dirname, "apps", name), isImported: true });

/** `landing` selects something that the first page has only once its scripts have run. */
export const APPS = [
  { name: "demo", folder: templateFolder("airbnb-clone").host, landing: 'main a[href^="/listings/"]' },
  {
    ...imported("helpdesk"),
    account: { email: "maya@helpdesk.example", password: PASSWORD },
    landing: 'a[href^="/tickets/"]',
  },
  { ...imported("plant-shop"), landing: "[data-testid=cart-count]" },
  {
    ...imported("stockroom"),
    account: { email: "jon@stockroom.example", password: PASSWORD },
    landing: "#open-orders:not(:empty)",
  },
];

/** Running an app leaves these in its folder. */
const GENERATED = /^(node_modules|\.next|dist|storage)\/|^(next-env\.d\.ts|package-lock\.json)$/;

/** Reads an app's files as text by path, in an order that is the same on every machine. */
export function filesOf({ folder }): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)))
    .filter((path) => !GENERATED.test(path));
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

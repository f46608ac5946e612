import type { ProjectTree } from "../project-tree.ts";
import type { Variables } from "./env-files.ts";

const SPARE_PORT = 8787;
const API_VARIABLE = /(API|BACKEND)\w*_(URL|URI|HOST|BASE|ORIGIN|ENDPOINT)$/;

/** The staging API appears on the port where the front end looks for its back end. */
export const stagingPort = (tree: ProjectTree) => tree.backEndPort ?? SPARE_PORT;

/** Points the variables that name the staging API, or that wait for an API's address, at that port. */
export function stagingVariables(tree: ProjectTree, address: string, known: Variables): Variables {
  const { origin } = new URL(address);
  const local = `http://localhost:${stagingPort(tree)}`;
  return Object.fromEntries(
    Object.entries(known).flatMap(([name, value]) => {
      if (URL.parse(value)?.origin === origin) return [[name, local + value.slice(origin.length)]];
      return value === "" && API_VARIABLE.test(name) ? [[name, local + address.slice(origin.length)]] : [];
    }),
  );
}

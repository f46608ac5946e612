import { parse } from "yaml";
import * as z from "zod";
import { ServiceName } from "../../../worker/protocol/api/recipe.ts";
import type { ProjectTree } from "../project-tree.ts";
import { SERVICES } from "../services/index.ts";
import { TOOLCHAINS } from "../toolchains/index.ts";
import { mentions } from "./addresses.ts";
import { envFilesOf } from "./env-files.ts";

const MAX_COMPOSE_CHARS = 50_000;
const SQL: ServiceName[] = ["postgres", "mysql"];

const Compose = z.object({ services: z.record(z.string(), z.object({ image: z.string() }).catch({ image: "" })) });

function imagesIn({ settingsTexts }: ProjectTree): string[] {
  return [...settingsTexts].flatMap(([path, text]) => {
    if (!/compose[^/]*\.ya?ml$/.test(path) || text.length > MAX_COMPOSE_CHARS) return [];
    try {
      const { services } = Compose.parse(parse(text, { merge: true, logLevel: "silent" }));
      return Object.values(services).map(({ image }) => image);
    } catch {
      return [];
    }
  });
}

export function detectServices(tree: ProjectTree, folders: string[]): ServiceName[] {
  const packages = folders.flatMap((folder) => TOOLCHAINS.flatMap((each) => each.dependenciesIn(tree, folder)));
  const files = folders
    .map((folder) => envFilesOf(tree, folder))
    .map(({ example, loaded }) => ({ ...example, ...loaded }));
  const choices = files
    .flatMap((variables) => Object.entries(variables))
    .flatMap(([name, value]) =>
      /^(?!TEST).*(DATABASE_UR[LI]|DB_(CLIENT|DIALECT|CONNECTION))$/.test(name) ? value : [],
    );
  const images = imagesIn(tree);
  const texts = [...tree.settingsTexts.values(), ...tree.codeTexts.values()];
  const found = ServiceName.options.filter((service) => {
    const { signs } = SERVICES[service];
    return (
      packages.some((name) => signs.package.test(name)) ||
      files.some((variables) => mentions(variables, service)) ||
      images.some((image) => signs.image.test(image)) ||
      texts.some((text) => signs.code?.test(text))
    );
  });
  // A project may bring drivers for several SQL databases, and uses one.
  const sql = found.filter((service) => SQL.includes(service));
  // Settings often fall back on SQLite, and then only production has a server and its driver.
  const hasDriver = sql.some((service) => packages.some((name) => SERVICES[service].signs.package.test(name)));
  const usesFile =
    choices.some((value) => /^file:|sqlite/.test(value)) ||
    (!hasDriver && tree.codeTexts.values().some((text) => /backends\.sqlite3|sqlite:\/\//.test(text)));
  const used = usesFile
    ? undefined
    : (sql.find((service) => choices.some((value) => value.startsWith(service))) ?? sql[0]);
  return found.filter((service) => !SQL.includes(service) || service === used);
}

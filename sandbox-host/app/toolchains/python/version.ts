import semver from "semver";
import { ancestry, inFolder, type ProjectTree } from "../../project-tree.ts";
import { pinnedVersion } from "../pins.ts";
import { projectAround } from "./project.ts";

/** A range gets the first that it admits. Packages have had the longest to catch up with the first. */
const RELEASES = ["3.12", "3.13", "3.11", "3.10", "3.14", "3.9", "3.8"];
/** Where one of these is pinned to an earlier release, the project's other packages are too old for a current Python. */
const OLD_BEFORE = { django: "4.1.0", flask: "2.2.0", fastapi: "0.89.0", sqlalchemy: "1.4.40", pydantic: "1.10.0" };
const OLD_RELEASES = ["3.9", "3.8", "3.10"];

/** Python's ranges are npm's, but for their commas and two operators. */
const asRange = (range: string) =>
  semver.validRange(
    range
      .replace(/,|!=\s*[\d.*]+/g, " ")
      .replace(/~=\s*(?=\d+\.\d+\.)/g, "~")
      .replaceAll("~=", "^")
      .replaceAll("==", ""),
  );

export function pythonFor(tree: ProjectTree, folder: string): string {
  const minorOf = (text = "") => /\b3\.\d+/.exec(text)?.[0];
  const pin = minorOf(pinnedVersion(tree, folder, [".python-version", "runtime.txt"], ["python"]));
  const inImage = ancestry(folder).flatMap(
    (level) =>
      minorOf(/^FROM +\S*python:\S+/im.exec(tree.setUpTexts.get(inFolder(level, "Dockerfile")) ?? "")?.[0]) ?? [],
  );
  const { packages, pythonRange = "" } = projectAround(tree, folder) ?? {};
  const isOld = Object.entries(OLD_BEFORE).some(([name, first]) => {
    const range = asRange(packages?.get(name) ?? "");
    return range !== null && semver.gtr(first, range);
  });
  const candidates = [...inImage, ...(isOld ? OLD_RELEASES : []), ...RELEASES];
  return pin ?? candidates.find((minor) => semver.intersects(asRange(pythonRange) ?? "*", `${minor}.x`)) ?? "3";
}

import { type Copy, type FileChoices, isChosen } from "../../worker/protocol/api/sites.ts";
import { countOf } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { Disclosure } from "../ui/disclosure.tsx";

type File = NonNullable<Copy["files"]>[number];

interface Props {
  files: File[];
  /** The first page loads these files, so they must be published. */
  needed: string[];
  /** These choices are in effect now. Changes to them take effect with the next publication. */
  saved: FileChoices;
  choices: FileChoices;
  onChange(choices: FileChoices): void;
}

const folderOf = ({ path }: File) => path.slice(0, path.lastIndexOf("/") + 1);

/** A file keeps its place in the list when it is ticked, so that nothing moves under the pointer. */
export function FileChoicesList({ files, needed, saved, choices, onChange }: Props) {
  const goesOut = ({ path, is_public }: File) => isChosen(choices, { path, isPublic: is_public });
  const isListedOut = ({ path, is_public }: File) => isChosen(saved, { path, isPublic: is_public });
  const hintFor = (file: File) => (goesOut(file) ? "Goes out once you publish." : "Stays behind once you publish.");

  function choose(chosen: File[], isPublished: boolean) {
    const paths = new Set(chosen.map(({ path }) => path));
    const others = (list: string[]) => list.filter((path) => !paths.has(path));
    const differing = chosen.filter(({ is_public }) => is_public !== isPublished).map(({ path }) => path);
    onChange({
      include: [...others(choices.include), ...(isPublished ? differing : [])],
      exclude: [...others(choices.exclude), ...(isPublished ? [] : differing)],
    });
  }

  const list = (label: string, listed: File[]) => (
    <ul aria-label={label} className="max-h-44 space-y-1 overflow-y-auto">
      {[...Map.groupBy(listed, folderOf)].map(([folder, inFolder]) => (
        <li key={folder} className="space-y-1">
          {inFolder.map((file) => (
            <Checkbox
              key={file.path}
              label={file.path}
              hint={goesOut(file) === isListedOut(file) ? undefined : hintFor(file)}
              checked={goesOut(file)}
              disabled={goesOut(file) && needed.includes(file.path)}
              onChecked={(checked) => choose([file], checked)}
            />
          ))}
          {folder && inFolder.filter((file) => !goesOut(file)).length > 2 && (
            <Button size="sm" variant="ghost" onClick={() => choose(inFolder, true)}>
              Add all in {folder}
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
  const found = files.filter(isListedOut);
  const rest = files.filter((file) => !isListedOut(file));

  return (
    <div className="divide-y border-y">
      <Disclosure title="Goes out" summary={countOf(found.length, "file")}>
        {list("Files that go out", found)}
      </Disclosure>
      {rest.length > 0 && (
        <Disclosure title="Stays behind" summary={countOf(rest.length, "file")} reveal>
          <p className="text-xs text-muted">
            No page refers to these, or you have kept them back. Tick one that a script loads, to publish it too. Hidden
            files, source maps and package files never go out.
          </p>
          {list("Files that stay behind", rest)}
        </Disclosure>
      )}
    </div>
  );
}

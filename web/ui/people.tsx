import clsx from "clsx";
import type { Person } from "../../worker/protocol/api/team.ts";

const MAX_SHOWN = 4;

export const initialOf = (name: string) => ([...name][0] ?? "?").toUpperCase();

export function People({ label, people }: { label: string; people: readonly (Person & { is_here?: boolean })[] }) {
  return (
    <ul aria-label={label} className="flex shrink-0 items-center -space-x-1 empty:hidden">
      {people.slice(0, MAX_SHOWN).map(({ id, name, is_here }) => (
        <li
          key={id}
          title={is_here ? `${name} is here` : name}
          className={clsx(
            "relative grid size-6 place-items-center rounded-full text-[11px] font-semibold ring-2 ring-surface",
            is_here ? "bg-good-soft text-good" : "bg-sunken text-muted",
          )}
        >
          <span aria-hidden>{initialOf(name)}</span>
          <span className="sr-only">{is_here ? `${name} is here` : name}</span>
        </li>
      ))}
      {people.length > MAX_SHOWN && <li className="pl-2 text-xs text-muted">+{people.length - MAX_SHOWN}</li>}
    </ul>
  );
}

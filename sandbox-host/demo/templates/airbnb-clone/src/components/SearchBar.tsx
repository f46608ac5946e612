import { useNavigate } from "react-router";
import { formatStay, toStay } from "../lib/dates.ts";
import { plural } from "../lib/format.ts";
import { updateSearch, useSearch } from "../state/search.ts";
import { Calendar } from "./Calendar.tsx";
import { Icon } from "./Icon.tsx";
import { Popover } from "./Popover.tsx";
import { Stepper } from "./Stepper.tsx";

const MAX_GUESTS = 12;

export function SearchBar() {
  const { where, dates, guests } = useSearch();
  const navigate = useNavigate();
  const stay = toStay(dates);

  return (
    <search className="relative order-last flex w-full min-w-0 items-center rounded-full border border-line bg-surface pr-2 shadow-soft wide:order-none wide:max-w-lg">
      <label className="min-w-16 flex-1 cursor-text rounded-full py-2 pl-5 transition focus-within:bg-subtle hover:bg-subtle">
        <span className="block text-xs font-semibold">Where</span>
        <input
          type="text"
          value={where}
          placeholder="Anywhere"
          onChange={(event) => updateSearch({ where: event.target.value })}
          onKeyDown={(event) => event.key === "Enter" && navigate("/")}
          className="block w-full text-sm outline-none placeholder:text-muted"
        />
      </label>
      <span className="h-7 w-px bg-line" />
      <Popover
        className="min-w-0 rounded-full px-3 py-2 sm:px-5"
        trigger={<Field label="When" value={stay && formatStay(stay)} placeholder="Any week" />}
      >
        {(close) => <Calendar range={dates} onChange={(range) => updateSearch({ dates: range })} onDone={close} />}
      </Popover>
      <span className="h-7 w-px bg-line" />
      <Popover
        className="min-w-0 rounded-full px-3 py-2 sm:px-5"
        trigger={
          <Field label="Who" value={guests > 0 ? plural(guests, "guest") : undefined} placeholder="Add guests" />
        }
      >
        {() => (
          <Stepper
            label="Guests"
            value={guests}
            min={0}
            max={MAX_GUESTS}
            onChange={(count) => updateSearch({ guests: count })}
          />
        )}
      </Popover>
      <button
        type="button"
        aria-label="Search"
        onClick={() => navigate("/")}
        className="button-primary size-9 shrink-0 rounded-full p-0"
      >
        <Icon name="search" className="size-4 stroke-[2.6]" />
      </button>
    </search>
  );
}

function Field({ label, value, placeholder }: { label: string; value?: string; placeholder: string }) {
  return (
    <>
      <span className="block text-xs font-semibold">{label}</span>
      <span className="block truncate text-sm">{value ?? <span className="text-muted">{placeholder}</span>}</span>
    </>
  );
}

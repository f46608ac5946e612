import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import {
  MAX_PROCESSES,
  MAX_SETUP_STEPS,
  type Recipe,
  SERVICE_TITLES,
  ServiceName,
  SetupStep,
} from "../../worker/protocol/api/recipe.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field, VERBATIM } from "../ui/field.tsx";
import { CODE, Intro, type SectionProps } from "./settings-sections.tsx";

const NOTHING: Recipe = { services: [], setup: [], processes: [] };
const STEP_WORDS = { generate: "generates code", migrate: "sets up the database", seed: "fills it with starting data" };

const list = new Intl.ListFormat("en-GB");

function describeRecipe({ services, setup, processes, staging_api }: Recipe): string {
  const doings = [
    ...(services.length > 0 ? [`starts ${list.format(services.map((name) => SERVICE_TITLES[name]))}`] : []),
    ...new Set(setup.map(({ kind }) => STEP_WORDS[kind])),
    ...(processes.length > 0 ? [`runs ${list.format(processes.map(({ name }) => `“${name}”`))}`] : []),
    ...(staging_api ? ["connects to the staging API"] : []),
  ];
  return doings.length > 0 ? `Before the page, reshape ${list.format(doings)}.` : "The page needs nothing beside it.";
}

type Runnable = { folder: string; command: string };

interface RowsProps<Row> {
  rows: Row[];
  noun: string;
  max: number;
  blank: Row;
  first(row: Row, edit: (change: Partial<Row>) => void): ReactNode;
  onRows(rows: Row[]): void;
}

function Rows<Row extends Runnable>({ rows, noun, max, blank, first, onRows }: RowsProps<Row>) {
  return (
    <>
      {Array.from(rows.entries(), ([at, row]) => {
        const edit = (change: Partial<Row> | Partial<Runnable>) => onRows(rows.with(at, { ...row, ...change }));
        return (
          <div key={at} className="grid grid-cols-2 items-end gap-2 sm:grid-cols-[2fr_2fr_4fr_auto]">
            {first(row, edit)}
            <Field
              label="In folder"
              className={CODE}
              {...VERBATIM}
              placeholder="Top"
              value={row.folder}
              onValue={(folder) => edit({ folder })}
            />
            <Field
              label="Runs"
              className={CODE}
              {...VERBATIM}
              value={row.command}
              onValue={(command) => edit({ command })}
            />
            <IconButton icon={X} label={`Remove ${noun} ${at + 1}`} onClick={() => onRows(rows.toSpliced(at, 1))} />
          </div>
        );
      })}
      <Button size="sm" className="self-start" disabled={rows.length >= max} onClick={() => onRows([...rows, blank])}>
        <Plus className="size-3.5" />
        Add a {noun}
      </Button>
    </>
  );
}

export function RecipeSection({
  detected = NOTHING,
  form,
  errors,
  onChange,
}: SectionProps & { detected: Recipe | undefined }) {
  const recipe = form.recipe ?? detected;
  const change = (part: Partial<Recipe>) => onChange({ recipe: { ...recipe, ...part } });
  const { services, setup, processes } = recipe;
  return (
    <Disclosure
      title="Back end and database"
      summary={form.recipe ? "Customised" : "Automatic"}
      reveal={errors.has("recipe")}
    >
      <Intro>{describeRecipe(recipe)}</Intro>
      <div className="flex flex-wrap gap-x-4 gap-y-2">
        {ServiceName.options.map((name) => (
          <label key={name} className="flex items-center gap-2">
            <input
              type="checkbox"
              className="size-4 accent-accent"
              checked={services.includes(name)}
              onChange={({ target }) =>
                change({ services: target.checked ? [...services, name] : services.filter((other) => other !== name) })
              }
            />
            {SERVICE_TITLES[name]}
          </label>
        ))}
      </div>
      <Rows<SetupStep>
        noun="set-up step"
        rows={setup}
        max={MAX_SETUP_STEPS}
        blank={{ kind: "migrate", folder: "", command: "" }}
        onRows={(rows) => change({ setup: rows })}
        first={({ kind }, edit) => (
          <select
            aria-label="Kind of step"
            className="min-h-9.5 rounded-lg border border-line-strong bg-surface px-2 capitalize"
            value={kind}
            onChange={({ target }) => edit({ kind: SetupStep.shape.kind.parse(target.value) })}
          >
            {SetupStep.shape.kind.options.map((option) => (
              <option key={option}>{option}</option>
            ))}
          </select>
        )}
      />
      <Rows
        noun="process"
        rows={processes}
        max={MAX_PROCESSES}
        blank={{ name: "", folder: "", command: "", listens: true }}
        onRows={(rows) => change({ processes: rows })}
        first={({ name }, edit) => (
          <Field label="Process" {...VERBATIM} value={name} onValue={(value) => edit({ name: value })} />
        )}
      />
      <div className="grid gap-3.5 sm:grid-cols-2">
        <Field
          label="Runtimes"
          className={CODE}
          {...VERBATIM}
          placeholder="go=1.25 php"
          hint="Node, Bun and Python are found by themselves."
          value={recipe.runtimes?.join(" ") ?? ""}
          onValue={(typed) => change({ runtimes: typed ? typed.split(/[\s,]/) : undefined })}
        />
        <Field
          label="Staging API"
          className={CODE}
          {...VERBATIM}
          placeholder="https://staging.company.com"
          hint="It stands in for the back end. Allow its host too."
          value={recipe.staging_api ?? ""}
          onValue={(typed) => change({ staging_api: typed || undefined })}
        />
      </div>
      {errors.has("recipe") && (
        <p role="alert" className="text-xs text-bad">
          {errors.get("recipe")}
        </p>
      )}
      {form.recipe && (
        <Button size="sm" className="self-start" onClick={() => onChange({ recipe: null })}>
          Use what reshape found
        </Button>
      )}
    </Disclosure>
  );
}

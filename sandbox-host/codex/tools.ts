import * as z from "zod";
import { TestDraft } from "../../worker/protocol/api/acceptance-tests.ts";
import { SIGNED_OUT } from "../../worker/protocol/api/apps.ts";
import { VariableName } from "../../worker/protocol/api/asks.ts";
import { HostName } from "../../worker/protocol/api/projects.ts";
import { Folder } from "../../worker/protocol/api/recipe.ts";
import { FoundSetUp } from "../../worker/protocol/host/set-up.ts";
import { PagePath } from "../../worker/protocol/page/views.ts";

/** Codex knows our MCP server by this name. */
export const TOOL_SERVER = "app";

const Path = z.string().max(1_000).describe("Within the app, such as /basket?step=2");
const Element = z
  .string()
  .min(1)
  .max(200)
  .describe("Its ref in the last outline, such as e12, or else its exact label");
const picture = z.boolean().optional().describe("Also return a picture of the screen");
const reason = z.string().trim().min(1).max(500).describe("One plain sentence for the product manager");

const folder = Folder.optional();

const NAME = /(@[a-z\d~][\w.~-]*\/)?[a-z\d~][\w.~-]*/i.source;
const packages = (pattern: string, example: string) =>
  z
    .array(z.string().max(250).regex(new RegExp(pattern), `Give a registry's package, such as ${example}`))
    .min(1)
    .max(20);

const tool = <Shape extends z.ZodRawShape>(description: string, shape: Shape) => ({
  description,
  input: z.object(shape),
});

export const TOOLS = {
  look: tool(
    "Shows the app with your edits so far: its outline, errors with source lines, and failed requests. It starts where the product manager is, signed in as they are. With a path, a width or a user it starts afresh there.",
    {
      path: Path.optional(),
      width: z.int().min(320).max(1_920).optional(),
      as: z.string().max(100).optional().describe(`A test user's name, or "${SIGNED_OUT}"`),
      picture,
    },
  ),
  click: tool("Clicks an element. Like the next three, it shows what has changed in the outline.", {
    element: Element,
    picture,
  }),
  type: tool("Replaces the text of a field, or picks a list's option by its value.", {
    element: Element,
    text: z.string().max(5_000),
    picture,
  }),
  press: tool("Presses a key, on an element or else wherever the focus is.", {
    key: z.enum(["Enter", "Escape", "Tab", "Space", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]),
    element: Element.optional(),
    picture,
  }),
  go_to: tool("Opens a path in the same tab, which keeps what your steps have stored.", { path: Path, picture }),
  add_test: tool(
    "Submits an acceptance test, runs it from a fresh copy of the data without and with your edits, and says how it went. What you saved in the tab is gone afterwards. The same title submits it anew.",
    {
      ...TestDraft.shape,
      replaces: z
        .union([z.string(), z.array(z.string())])
        .optional()
        .describe("The titles of tests that this request outdates"),
    },
  ),
  server_log: tool("The state of the app's server, and the end of its log.", {
    lines: z.int().min(1).max(500).optional(),
  }),
  diff: tool("What you have changed in this request.", {}),
  run_checks: tool(
    "Runs the project's type check, lint, tests and build on your edits, with the app's variables, and says which failures are new.",
    { only: z.array(z.string().max(60)).optional().describe("Their names, such as Tests") },
  ),
  add_package: tool(
    "Adds packages with the project's own package manager, updates its lock file, and installs them at once. For a back end, name its folder.",
    {
      names: packages(
        `^${NAME}(\\[[\\w,-]+\\])?(@[\\w^~<>=*][\\w.^~<>=*+| -]*|[~<>=]=?\\d[\\w.,<>=*]*)?$`,
        "dayjs, @scope/name@^2 or httpx>=0.27",
      ),
      dev: z.boolean().optional(),
      folder,
    },
  ),
  remove_package: tool("Removes packages in the same way.", { names: packages(`^${NAME}$`, "dayjs"), folder }),
  generate_migration: tool(
    "Has the project's own tool write a new migration for your edits, against a database that has the earlier ones.",
    { name: z.string().regex(/^\w[\w-]{0,59}$/, "Use letters, digits and underscores, such as add_owner") },
  ),
  try_recipe: tool(
    "Only while you are asked to set the app up: starts it with other settings, and shows its page and its log.",
    {
      ...FoundSetUp.shape,
      random_variables: z
        .array(z.object({ name: VariableName, bytes: z.int().min(8).max(128), encoding: z.enum(["hex", "base64"]) }))
        .max(20)
        .default([]),
      sign_in: z
        .object({
          name: z.string().trim().min(1).max(40),
          path: PagePath,
          fields: z.record(z.string().max(200), z.string().max(200)),
          password_field: z.string().max(200),
          button: z.string().max(200),
        })
        .optional(),
    },
  ),
  ask_for_variable: tool(
    "Shows the product manager a form for an environment variable, such as a key, and waits. The app gets the value. You never do.",
    { name: VariableName, reason },
  ),
  ask_for_host: tool("Asks the product manager to let the app's server reach a host, and waits.", {
    host: HostName,
    reason,
  }),
  ask_to_save: tool("Asks the product manager to let your clicks save, where they are held back, and waits.", {
    reason,
  }),
};

export type ToolName = keyof typeof TOOLS;
export type ToolInput<Name extends ToolName> = z.output<(typeof TOOLS)[Name]["input"]>;
export type ToolResult = { text: string; jpeg?: Buffer | undefined };

/** Each turn brings its own handlers for the tools. `signal` aborts when Codex no longer waits. */
export type Tools = { [Name in ToolName]: (input: ToolInput<Name>, signal: AbortSignal) => Promise<ToolResult> };

/** This error tells the model why a call did nothing. The message of any other error is kept from the model. */
export class ToolRefusal extends Error {}

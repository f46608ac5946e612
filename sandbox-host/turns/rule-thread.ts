import type { MessagePort } from "node:worker_threads";
import { JSONRPCClient } from "json-rpc-2.0";
import * as z from "zod";
import { SCENARIOS } from "../../worker/protocol/api/demos.ts";
import type { ElementEdit, PickedElement } from "../../worker/protocol/api/elements.ts";
import type { Intent } from "../../worker/protocol/api/messages.ts";
import { addsMessageSyntax } from "../rule-edits/message-syntax.ts";
import { type Plan, planEditInPlace, planTextEdit, planUnquotedEdit, unchanged } from "../rule-edits/plan.ts";
import { Files, type Tree } from "../source/files.ts";
import { GitScripts } from "../source/git.ts";

type Replacement = Extract<Intent, { type: "replace_text" }>;

/** A rule is a request that may need no model. */
export type Rule =
  | ElementEdit
  | Extract<Intent, { type: "scenario" }>
  | (Omit<Replacement, "places"> & Partial<Replacement>)
  | { type: "unquoted"; text: string; elements: PickedElement[] };

async function planPreparedChange(files: Files, name: string): Promise<Plan> {
  const scenario = SCENARIOS.find((known) => known.name === name);
  if (!scenario) return { kind: "needs_model" };
  const { planScenario } = await import("../demo/scenarios/plan.ts");
  const plan = await planScenario(scenario.name, async (path) => (await files.read([path]))[0]?.content);
  switch (plan.kind) {
    case "ready":
      return { ...plan, kind: "edit", madeBy: "scenario", title: scenario.title };
    case "already_applied":
      return unchanged("scenario", "The app already has this, so nothing was changed.");
    case "does_not_fit":
      return { kind: "needs_model", miss: { type: "scenario_does_not_fit" } };
  }
}

function planRule(files: Files, rule: Rule): Promise<Plan> {
  switch (rule.type) {
    case "scenario":
      return planPreparedChange(files, rule.name);
    case "replace_text":
      return planTextEdit(files, rule, rule.places);
    case "unquoted":
      return planUnquotedEdit(files, rule.text, rule.elements);
    default:
      return planEditInPlace(files, rule);
  }
}

/** Runs in a thread, and has the session run its git scripts over `port`. An edit comes back as a new tree. */
export default async function (request: { rule: Rule; head: Tree; port: MessagePort }): Promise<Plan<{ tree: Tree }>> {
  const { rule, head, port } = request;
  const session = new JSONRPCClient((call) => port.postMessage(call));
  port.on("message", (answer) => session.receive(answer));
  const git = new GitScripts(async (script, input) => {
    const bytes = z.instanceof(Uint8Array).parse(await session.request("git", [script, input]));
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  });
  const files = new Files(git, head);
  const plan = await planRule(files, rule);
  if (plan.kind !== "edit") return plan;
  const { writes, ...description } = plan;
  if (await addsMessageSyntax(files, writes)) {
    const why = "The new text has a sign that the app's translations would take for an instruction.";
    return { kind: "needs_model", miss: { type: "not_safe_in_place", why } };
  }
  return { ...description, tree: await files.with(writes) };
}

import type { TestStep } from "../api/acceptance-tests.ts";
import { SIGNED_OUT } from "../api/apps.ts";

const MAX_QUOTED_CHARS = 80;

const quoted = (text: string) =>
  `“${text.length > MAX_QUOTED_CHARS ? `${text.slice(0, MAX_QUOTED_CHARS).toWellFormed()}…` : text}”`;

export const describeUser = (name: string) => (name === SIGNED_OUT ? "someone who is signed out" : name);

function describeAction(step: TestStep): string {
  if ("go_to" in step) return `Open ${step.go_to === "/" ? "the home page" : step.go_to}`;
  if ("reload" in step) return "Reload the page";
  if ("switch_to" in step) return `Go on as ${describeUser(step.switch_to)}`;
  if ("wait" in step) return `Wait ${step.wait} s`;
  if ("click" in step) return `Click ${step.click ? quoted(step.click) : `the ${step.role ?? "control"}`}`;
  if ("hover" in step) return `Point at ${quoted(step.hover)}`;
  if ("type" in step) return step.text ? `Type ${quoted(step.text)} in ${step.type}` : `Empty ${step.type}`;
  if ("choose" in step) return `Choose ${quoted(step.option)} for ${step.choose}`;
  if ("press" in step) return `Press ${step.press}${step.on ? ` in ${step.on}` : ""}`;
  if ("drag" in step) return `Drag ${quoted(step.drag)} to ${quoted(step.to)}`;
  if ("upload" in step) return `Upload ${step.name} with ${quoted(step.upload)}`;
  if ("download" in step)
    return `${quoted(step.download)} gives a file${step.contains ? ` with ${quoted(step.contains)}` : ""}`;
  if ("request" in step) {
    const what = `a direct request to ${step.method && step.method !== "GET" ? "change" : "read"} ${step.request}`;
    return `The app ${step.status < 300 ? "accepts" : step.status < 400 ? "redirects" : "refuses"} ${what}${step.contains ? `, with ${quoted(step.contains)}` : ""}${step.lacks ? `, without ${quoted(step.lacks)}` : ""}`;
  }
  if ("expect" in step) return `${quoted(step.expect)} shows`;
  if ("expect_not" in step) return `${quoted(step.expect_not)} does not show`;
  if ("expect_count" in step)
    return `${step.expect_count ? quoted(step.expect_count) : `A ${step.role ?? "text"}`} shows ${step.is === 1 ? "once" : `${step.is} times`}`;
  if ("expect_value" in step)
    return `${step.expect_value} is ${typeof step.is === "boolean" ? (step.is ? "on" : "off") : step.is ? quoted(step.is) : "empty"}`;
  if ("expect_style" in step) return `The ${step.property} of ${quoted(step.expect_style)} is ${step.is}`;
  if ("expect_order" in step) return `${step.expect_order.map(quoted).join(" comes before ")}`;
  return `The address is ${step.expect_path}`;
}

/** Returns plain text, which quotes the app and the test's author. */
export function describeTestStep(step: TestStep): string {
  const within = "within" in step && step.within ? ` at ${quoted(step.within)}` : "";
  const { answer, refused } = { answer: undefined, refused: false, ...step };
  const dialog = answer === false ? ", and cancel" : typeof answer === "string" ? `, and answer ${quoted(answer)}` : "";
  return `${describeAction(step)}${within}${dialog}${refused ? ", which the app refuses" : ""}`;
}

import type { TestDraft, TestStep } from "../api/acceptance-tests.ts";
import { SIGNED_OUT } from "../api/apps.ts";

/** `from` is the module that exports `test` and `expect`, which may be the project's own fixtures. */
export type SpecStyle = { from: string; usesRequire: boolean; quote: string; semicolon: string; indent: string };

export const PLAIN_STYLE: SpecStyle = {
  from: "@playwright/test",
  usesRequire: false,
  quote: '"',
  semicolon: ";",
  indent: "  ",
};

type Where = { role?: string | undefined; within?: string | undefined; nth?: number | undefined };

const PARTS = "tr, li, article, form, dialog, fieldset, section, [role=row], [role=listitem], [role=dialog]";

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Returns the functions that write one step, with this kind of quotes. */
function writerFor(quote: string) {
  const text = (value: string) => {
    const inner = JSON.stringify(value)
      .slice(1, -1)
      .replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
    return quote === '"'
      ? `"${inner}"`
      : `'${inner.replace(/\\.|'/g, (found) => ({ '\\"': '"', "'": "\\'" })[found] ?? found)}'`;
  };
  const scope = ({ within }: Where) =>
    within === undefined ? "page" : `page.locator(${text(PARTS)}).filter({ hasText: ${text(within)} }).last()`;
  const byRole = (where: Where, role: string, name: string) =>
    `${scope(where)}.getByRole(${text(role)}${name && `, { name: ${text(name)} }`})`;
  const visible = (locator: string) => `${locator}.filter({ visible: true })`;
  const one = (locator: string, { nth = 1 }: Where) =>
    `${visible(locator)}.${nth === 1 ? "first()" : `nth(${nth - 1})`}`;
  const labelled = (where: Where, label: string) => `${scope(where)}.getByLabel(${text(label)}, { exact: true })`;
  const control = (label: string, where: Where) => {
    if (where.role) return one(byRole(where, where.role, label), where);
    const byText = `${scope(where)}.getByText(${text(label)}, { exact: true })`;
    return one(`${byRole(where, "button", label)}.or(${labelled(where, label)}).or(${byText})`, where);
  };
  const field = (label: string, where: Where) =>
    where.role
      ? control(label, where)
      : one(`${scope(where)}.getByLabel(${text(label)}).or(${scope(where)}.getByPlaceholder(${text(label)}))`, where);
  const showing = (words: string, where: Where) =>
    where.role
      ? `${byRole(where, where.role, "")}${words && `.filter({ hasText: ${text(words)} })`}`
      : `${scope(where)}.getByText(${text(words)})`;
  const signIn = (user: string) =>
    user === SIGNED_OUT ? "await page.context().clearCookies()" : `await signInAs(page, ${text(user)})`;

  function action(step: TestStep, at: number): string[] | undefined {
    if ("go_to" in step) return [`await page.goto(${text(step.go_to)})`];
    if ("reload" in step) return [`await page.waitForLoadState(${text("networkidle")})`, "await page.reload()"];
    if ("switch_to" in step) return [signIn(step.switch_to)];
    if ("wait" in step) return [`await page.waitForTimeout(${1_000 * step.wait})`];
    if ("click" in step) return [`await ${control(step.click, step)}.click()`];
    if ("hover" in step) return [`await ${control(step.hover, step)}.hover()`];
    if ("type" in step) return [`await ${field(step.type, step)}.fill(${text(step.text)})`];
    if ("choose" in step) return [`await ${field(step.choose, step)}.selectOption(${text(step.option)})`];
    if ("press" in step)
      return [`await ${step.on ? field(step.on, step) : "page.keyboard"}.press(${text(step.press)})`];
    if ("drag" in step) return [`await ${control(step.drag, step)}.dragTo(${control(step.to, {})})`];
    if ("upload" in step) {
      const file = `{ name: ${text(step.name)}, mimeType: ${text("")}, buffer: Buffer.from(${text(step.text ?? "Example text")}) }`;
      return [
        `const chooser${at} = page.waitForEvent(${text("filechooser")})`,
        `await ${control(step.upload, step)}.click()`,
        `await (await chooser${at}).setFiles(${file})`,
      ];
    }
    if ("download" in step) {
      const read = `Buffer.concat(await (await (await download${at}).createReadStream()).toArray()).toString()`;
      return [
        `const download${at} = page.waitForEvent(${text("download")})`,
        `await ${control(step.download, step)}.click()`,
        step.contains ? `expect(${read}).toContain(${text(step.contains)})` : `await download${at}`,
      ];
    }
    if (!("request" in step)) return undefined;
    const { request, method = "GET", json, form, status, contains, lacks } = step;
    const isRedirect = status >= 300 && status < 400;
    const options = [
      `method: ${text(method)}`,
      json && `data: ${JSON.stringify(json)}`,
      form && `form: ${JSON.stringify(form)}`,
      isRedirect && "maxRedirects: 0",
    ];
    return [
      `const response${at} = await page.request.fetch(${text(request)}, { ${options.filter(Boolean).join(", ")} })`,
      isRedirect
        ? `expect(response${at}.headers()).toHaveProperty(${text("location")})`
        : `expect(response${at}.status()).toBe(${status})`,
      ...(contains ? [`expect(await response${at}.text()).toContain(${text(contains)})`] : []),
      ...(lacks ? [`expect(await response${at}.text()).not.toContain(${text(lacks)})`] : []),
    ];
  }

  function expectation(step: TestStep): string {
    if ("expect" in step) return `expect(${one(showing(step.expect, step), {})}).toBeVisible()`;
    if ("expect_not" in step) return `expect(${visible(showing(step.expect_not, step))}).toHaveCount(0)`;
    if ("expect_count" in step) return `expect(${visible(showing(step.expect_count, step))}).toHaveCount(${step.is})`;
    if ("expect_style" in step)
      return `expect(${one(showing(step.expect_style, step), step)}).toHaveCSS(${text(step.property)}, ${text(step.is)})`;
    if ("expect_value" in step) {
      const matcher =
        typeof step.is === "string" ? `toHaveValue(${text(step.is)})` : `toBeChecked({ checked: ${step.is} })`;
      return `expect(${field(step.expect_value, step)}).${matcher}`;
    }
    const pattern = (source: string, flags = "") => `new RegExp(${text(source)}${flags && `, ${text(flags)}`})`;
    if ("expect_order" in step) {
      const part = step.within ? scope(step) : `page.locator(${text("body")})`;
      return `expect(${part}).toContainText(${pattern(step.expect_order.map(escaped).join(".*"), "is")})`;
    }
    const path = "expect_path" in step ? step.expect_path : "";
    return `expect(page).toHaveURL(${pattern(`^\\w+://[^/]+${path.split("*").map(escaped).join("[^/?]+")}/?(\\?.*)?$`)})`;
  }

  const answerOf = (step: TestStep) => {
    const answer = "answer" in step ? step.answer : undefined;
    if (answer === undefined) return [];
    const reply = answer === false ? "dismiss()" : `accept(${answer === true ? "" : text(answer)})`;
    return [`page.removeAllListeners(${text("dialog")})`, `page.on(${text("dialog")}, (dialog) => dialog.${reply})`];
  };
  const linesOf = ({ steps, as, width }: TestDraft) => [
    ...(width ? [`await page.setViewportSize({ width: ${width}, height: 800 })`] : []),
    ...(steps.some((step) => "click" in step) ? [`page.on(${text("dialog")}, (dialog) => dialog.accept())`] : []),
    ...(as ? [signIn(as)] : []),
    ...steps.flatMap((step, at) => [...answerOf(step), ...(action(step, at + 1) ?? [`await ${expectation(step)}`])]),
  ];
  return { text, linesOf };
}

/** Writes acceptance tests as a Playwright spec. No password leaves reshape, so a sign-in is left to be filled in. */
export function playwrightSpec(tests: TestDraft[], style = PLAIN_STYLE): string {
  const { from, usesRequire, quote, semicolon, indent } = style;
  const { text, linesOf } = writerFor(quote);
  const block = (head: string, lines: string[], end: string) =>
    `${head} {\n${lines.map((line) => `${indent}${line}${semicolon}\n`).join("")}${end}\n`;
  const needsSignIn = tests.some((test) => linesOf(test).some((line) => line.startsWith("await signInAs(")));
  const missing = `throw new Error(${text("Sign in here, as ")} + user + ${text(", at ")} + page.url())`;
  return [
    `${usesRequire ? `const { expect, test } = require(${text(from)})` : `import { expect, test } from ${text(from)}`}${semicolon}\n`,
    ...(needsSignIn ? [block("async function signInAs(page, user)", [missing], "}")] : []),
    ...tests.map((test) => block(`test(${text(test.title)}, async ({ page }) =>`, linesOf(test), `})${semicolon}`)),
  ].join("\n");
}

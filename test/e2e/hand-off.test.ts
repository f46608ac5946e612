// @module-tag slow
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { TOKENS } from "../support/github-api.ts";
import { startGitHub } from "../support/github-service.ts";
import { run, say, startModelService } from "../support/model-service.ts";
import { type Product, SHIPPED_DEFAULTS, startProduct } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, signInWith } from "../support/screens.ts";

const model = await startModelService();
const { git, api, apiUrl } = await startGitHub();
const browser = await sharedBrowser();
let product: Product;

beforeAll(async () => {
  product = await startProduct({
    ...SHIPPED_DEFAULTS,
    MODEL_BASE_URL: model.url,
    GITHUB_API_URL: apiUrl,
    GIT_ALLOW: `127.0.0.1:${git.port}`,
  });
});
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => Promise.all([product?.dispose(), model.close(), git.close()]));

const NAME = "team/crm";

/** Has a sign-in, hash routes, rows with like buttons, and a dialog. */
const CRM = {
  ".github/PULL_REQUEST_TEMPLATE.md": "## Description\n\n## Checklist\n- [ ] Tested\n",
  "index.html": htmlPage('<main></main><script src="app.js"></script>'),
  "app.js": `const main = document.querySelector("main");
const deals = ["Acme", "Bolt", "Core"];
function openDeal() {
  main.insertAdjacentHTML("beforeend", "<dialog open><h2>Deal details</h2></dialog>");
}
function draw() {
  if (!localStorage.user) main.innerHTML = "<button onclick='localStorage.user=1;draw()'>Sign in</button>";
  else if (location.hash === "#/deals") main.innerHTML = "<ul>" + deals.map((deal) => "<li>" + deal + " <button onclick='openDeal()'>Open</button>").join("") + "</ul>";
  else main.innerHTML = "<a href='#/deals'>Deals</a><ul><li>Acme <button>Open</button><li>Bolt <button>Open</button></ul>";
}
onhashchange = draw;
draw();
`,
};

test("a change is reviewed, handed off, corrected and merged", async () => {
  await git.commit(NAME, CRM);
  for (let number = 0; number < 30; number++) api.addRepository(`pat/old-${number}`);
  api.addRepository(NAME);
  git.rules.branchNames = "^feature/";
  const user = await register(product, "connected");
  await user.connectKey(model.key);
  const page = await newVisitor(browser, product);
  const owner = workspaceOf(page);
  const dialog = page.getByRole("dialog");
  await signInWith(page, user.token);

  await page.goto("/dashboard");
  await page.getByText("Add a token").click();
  expect(await page.getByRole("link", { name: "Make a token" }).getAttribute("href")).toContain("scopes=repo,workflow");
  await page.getByLabel("GitHub token").fill(TOKENS.full);
  await button(page, "Connect GitHub").click();
  await page.getByText("Connected as").waitFor();
  await page.goto("/chat");
  await button(page, "Create New Session").click();
  await dialog.getByRole("radio", { name: "Git address" }).click();
  await button(dialog, "Show more").click();
  await audit(page, "picking a repository");
  await button(dialog, NAME).click();
  await button(dialog, "Create Session").click();
  await button(owner.preview, "Sign in").click();
  await button(page, "Session settings").click();
  await dialog.getByText("Test users").click();
  await button(dialog, "Keep as test user").click();
  await dialog.getByText("one sign-in that everyone shares").waitFor();
  await button(dialog, "Cancel").click();

  async function codexEdits(script, reply, ask) {
    model.script(run(script), say(reply));
    await ask();
    await owner.log.getByText(reply).waitFor();
  }
  await owner.preview.getByRole("link", { name: "Deals" }).click();
  await button(owner.preview, "Open").first().click();
  await codexEdits(
    `sed -i 's|</h2>|</h2><p>Expected close date</p>|' app.js; mkdir migrations; echo 'select 1' > migrations/1.sql; echo CLOSE_DAYS=30 > .env.example`,
    "A deal's details now show its expected close date.",
    () => owner.send("Sales cannot see when a deal closes. Show it in the details"),
  );

  await button(page, "Share").click();
  await dialog.getByLabel("Introduction").pressSequentially("Is the date clear?");
  await dialog.getByLabel("Start signed in").check();
  await button(dialog, "Create link").click();
  const link = await dialog.getByLabel("Review link").inputValue();
  await audit(page, "sharing");
  await button(dialog, "Close").click();

  const ana = await newVisitor(browser, product);
  const app = workspaceOf(ana).preview;
  await ana.goto(link);
  await ana.getByText("Is the date clear?").waitFor();
  await app.getByRole("link", { name: "Deals" }).waitFor();
  await button(ana, "Show me version 3").click();
  await app.getByText("Expected close date").waitFor();
  await button(ana, "Ask for changes").click();
  await ana.getByText("Give your name first.").waitFor();
  await ana.getByLabel("Your name").fill("Ana");
  await button(ana, "Ask for changes").click();
  await page.getByText("Changes asked for").waitFor();
  await audit(ana, "the review");

  const bolt = app.getByRole("listitem").filter({ hasText: "Bolt" }).getByRole("button");
  const pin = app.locator('[data-label="1"]');
  await button(ana, "Comment").click();
  await expect.poll(() => bolt.evaluate((element) => getComputedStyle(element).cursor)).not.toBe("default");
  await bolt.click();
  await ana.getByLabel("Your comment").fill("Bolt is lost, take it out");
  await button(ana, "Send").click();
  await pin.waitFor();
  await app.locator("body").evaluate(() => void location.assign("#/"));
  await pin.waitFor({ state: "hidden" });
  await app.locator("body").evaluate(() => void location.assign("#/deals"));
  await pin.waitFor();
  await app
    .getByRole("listitem")
    .first()
    .evaluate((row) => row.remove());
  const top = async (element) => (await element.boundingBox()).y;
  await expect.poll(async () => Math.abs((await top(pin)) - (await top(bolt)))).toBeLessThan(6);
  await bolt.evaluate((element) => element.parentElement.remove());
  await pin.waitFor({ state: "hidden" });

  await button(page, "Comments, 1 open").click();
  await button(dialog, "Reply").click();
  await dialog.getByLabel("Reply to Ana").fill("That is only test data");
  await button(dialog, "Send reply").click();
  await ana.getByText("That is only test data").waitFor();
  await audit(page, "comments with a reply");
  await button(dialog, "Close").click();
  await ana.getByRole("tab", { name: "Changes" }).click();
  await button(ana, "Approve version 3").click();
  await page.getByText("Approved by link", { exact: true }).waitFor();

  const draft = {
    title: "Show a deal's close date",
    why: "Sales asked.",
    what: ["openDeal adds a line"],
    steps: ["Open a deal"],
  };
  model.script(say(`\`\`\`json\n${JSON.stringify(draft)}\n\`\`\``));
  await button(page, "Export").click();
  await button(dialog, "Prepare pull request").click();
  expect(await dialog.getByLabel("Title").inputValue()).toBe(draft.title);
  expect(JSON.stringify(model.calls.at(-1).body)).toContain("+CLOSE_DAYS=30");
  await dialog.getByLabel("Description").fill("Sales asked, twice.");
  model.script(say(JSON.stringify({ findings: [{ title: "A stray space", detail: "Take it out." }] })));
  await button(dialog, "Have Codex review it").click();
  await dialog.getByText("A stray space").waitFor();
  model.script(say("That space is needed."));
  await button(dialog, "Fix it").click();
  await owner.log.getByText("That space is needed.").waitFor();
  await button(page, "Export").click();
  await button(dialog, "Prepare pull request").click();
  expect(await dialog.getByLabel("Description").inputValue()).toBe("Sales asked, twice.");
  await dialog.getByText("The diff", { exact: true }).click();
  await dialog.getByText("+CLOSE_DAYS=30").waitFor();
  await audit(page, "the draft");
  await button(dialog, "Open pull request").click();
  await dialog.getByText("must match a given regex pattern: ^feature/").waitFor();
  await audit(page, "a refused branch");
  await dialog.getByLabel("Branch").fill("feature/close-date");

  // The product goes down once the branch is pushed, while GitHub opens the pull request.
  let isStopped = false;
  api.next["POST /repos/{owner}/{repo}/pulls"] = () => product.stop().then(() => (isStopped = true));
  await button(dialog, "Open pull request").click();
  await expect.poll(() => isStopped).toBe(true);
  await product.start();
  await page.reload();
  await button(page, "Export").click();
  await dialog.getByText("The export was interrupted.").waitFor();
  await button(dialog, "Prepare pull request").click();
  expect(await dialog.getByLabel("Description").inputValue()).toBe("Sales asked, twice.");
  await dialog.getByRole("button", { name: /^(Open|Update) pull request/ }).click();
  await button(dialog, "Done").click();
  const [pull, ...others] = api.pulls;
  expect([others, await git.run(NAME, "log", "--format=%s", `trunk..${pull.head}`)]).toEqual([[], draft.title]);
  expect(pull.body).toMatch(
    /^## Description.*twice.*migrations\/1.sql.*CLOSE\\_DAYS.*Ana.*approved version 3\n.*Tested/s,
  );

  pull.body = pull.body.replace("[ ]", "[x]");
  api.say(pull, "onLines", "sam", "Call it `Closes on`", { path: "app.js", line: 4 });
  api.addJob(await git.run(NAME, "rev-parse", pull.head), "lint", "failure", "##[error]Line too long");
  await page.getByRole("button", { name: /Pull request #1/ }).click();
  await button(dialog, "Ask GitHub now").click();
  await dialog.getByText("Checks fail").waitFor();
  await audit(page, "the pull request");
  await codexEdits("sed -i 's/Expected close date/Closes on/' app.js", "The date is now labelled Closes on.", () =>
    button(dialog.getByRole("region", { name: "Comments" }), "Have Codex address it").click(),
  );
  await page.getByRole("button", { name: /Pull request #1/ }).click();
  model.script(say("{}"));
  await button(dialog, "Send the result, with a reply").click();
  await dialog.getByLabel("Reply to sam").waitFor();
  await button(dialog, "Update pull request").click();
  await button(dialog, "Done").click();
  expect(pull.said.onLines.at(-1).body).toContain("now labelled Closes on");
  expect([pull.body.includes("[x] Tested"), pull.title]).toEqual([true, draft.title]);

  // The engineer adds a commit before the squash.
  await git.commit(
    NAME,
    { "app.js": `${(await git.run(NAME, "show", `${pull.head}:app.js`)).replace('"Core"', '"Dyne"')}\n` },
    pull.head,
  );
  await git.run(NAME, "merge", "--quiet", "--squash", pull.head);
  await git.run(NAME, "commit", "--quiet", "--message", "Squashed");
  Object.assign(pull, { state: "closed", merged_at: new Date().toISOString() });
  await owner.send('Change "Closes on" to "Closing on"');
  await owner.log.getByText("Pull request #1 was merged.").waitFor();
  await audit(page, "after the merge");
  await button(page, "Export").click();
  await button(dialog, "Update from repository").click();
  await owner.log.getByText("Brought in the latest commits").waitFor();
  const { diff } = await user.call("GET", `/sessions/${owner.sessionId()}/pull-request/draft`);
  expect(diff.match(/^[+-] .*/gm)).toEqual([
    expect.stringContaining("Closes on"),
    expect.stringContaining("Closing on"),
  ]);
  expect(api.faults).toEqual([]);
});

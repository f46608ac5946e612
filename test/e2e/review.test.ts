// @module-tag slow
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { get } from "node:http";
import { afterEach, expect, test } from "vitest";
import { WebSocket } from "ws";
import { apiClient, fetchPreview, register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { SHIPPED_DEFAULTS } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, previewIsLive, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct(SHIPPED_DEFAULTS);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

async function sessionOf(project) {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(await zipOf(project));
  return { user, session };
}

const SHOP = {
  "index.html": htmlPage("<h1>Corner shop</h1>", '<form action="/about.html"><button>Read on</button></form>'),
  "about.html": htmlPage("<h1>About us</h1>", "<p>Since 1987.</p>".repeat(60), "<h2>Opening hours</h2>"),
};
const COMMENT = "Add <b>Sunday</b> here.";

/** Streams for ever at /stream, and tells at /heard how many sockets it has and which have said anything. */
const LIVE_APP = `
const sockets = new Set(), heard = [];
require("http").createServer((request, response) => {
  if (request.url === "/stream") response.write("more to come");
  else response.end(JSON.stringify({ sockets: sockets.size, heard }));
}).on("upgrade", ({ url, headers }, socket) => {
  const accept = require("crypto").hash("sha1", headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11", "base64");
  socket.write(["HTTP/1.1 101 Switching Protocols", "upgrade: websocket", "connection: upgrade", "sec-websocket-accept: " + accept,
    "sec-websocket-protocol: " + headers["sec-websocket-protocol"], "", ""].join("\\r\\n"));
  sockets.add(socket.on("data", () => heard.push(url)).on("end", () => socket.destroy()).on("close", () => sockets.delete(socket)));
}).listen(process.env.PORT);`;

test("a colleague comments without an account, and the owner acts on it", async () => {
  const { user, session } = await sessionOf(SHOP);
  await session.ask('Change "Corner shop" to "Village shop"');
  const owner = await newVisitor(browser, product);
  await signInWith(owner, user.token);
  await owner.goto(`/chat/${session.id}`);
  await previewIsLive(owner);
  await button(owner, "Share").click();
  await owner.getByText("The link works only on this computer.").waitFor();
  await owner.getByLabel("Heading").fill("Our new name");
  expect(await owner.getByLabel("Text of version 3", { exact: true }).inputValue()).toContain("Corner shop");
  await owner.getByLabel("Text of version 3", { exact: true }).fill("We have a new name.");
  await button(owner, "Create link").click();
  const link = await owner.getByLabel("Review link").inputValue();
  await audit(owner, "the share dialog");
  await button(owner, "Close").click();

  await user.call("POST", `/dev-servers/stop/${session.id}`);
  const colleague = await newVisitor(browser, product, { colorScheme: "dark" });
  expect((await colleague.goto(link)).headers()["referrer-policy"]).toBe("no-referrer");
  const app = workspaceOf(colleague).preview;
  await app.getByText("Village shop").waitFor();
  await colleague.getByRole("list", { name: "Changes" }).getByRole("slider").waitFor();
  await colleague.getByRole("heading", { name: "Our new name" }).waitFor();
  await colleague.getByText("We have a new name.").waitFor();
  await audit(colleague, "the changes");
  await session.ask('Change "Read on" to "Read more"');
  await button(colleague, "Show me version 4").waitFor();
  const laterText = colleague.getByRole("list", { name: "Changes" }).getByText("Changed “Read on”");
  expect(await laterText.count()).toBe(0);
  await button(owner, "Share").click();
  await owner.getByLabel("Show version 4").check();
  await laterText.waitFor();
  await button(owner, "Close").click();
  await button(app, "Read more").click();
  await app.getByText("About us").waitFor();
  await button(colleague, "Comment").click();
  await expect.poll(() => app.locator("h2").evaluate((heading) => getComputedStyle(heading).cursor)).not.toBe("auto");
  await app.getByText("Opening hours").click();
  await colleague.getByRole("list", { name: "Pinned to" }).waitFor();
  await colleague.getByLabel("Your comment").fill(COMMENT);
  await colleague.getByLabel("Your name").fill("Ana");

  // The comment arrives, and the answer is lost.
  await colleague.route("**/comments", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(colleague, "Send").click();
  await colleague.getByText("Your comment was not sent.").waitFor();
  expect(await colleague.getByLabel("Your comment").inputValue()).toBe(COMMENT);
  await button(colleague, "Send").click();
  await button(colleague, "Pin to an element").waitFor();
  await app.locator('[data-label="1"]').waitFor();
  expect(await user.call("GET", `/sessions/${session.id}/comments`)).toMatchObject([
    { name: "Ana", text: COMMENT, page_path: "/about.html", version_id: 4, element: { tag: "h2" } },
  ]);
  await colleague.setViewportSize({ width: 375, height: 700 });
  await audit(colleague, "the comments on a phone");

  const { preview, log } = workspaceOf(owner);
  await previewIsLive(owner);
  await button(owner, "Comments, 1 open").click();
  await audit(owner, "the owner's comments");
  await owner.getByRole("button", { name: /Show “Opening hours”/ }).click();
  const pin = preview.locator('[data-label="1"]');
  await pin.waitFor();
  expect(await pin.evaluate((outline) => outline.getBoundingClientRect().top < innerHeight)).toBe(true);
  await button(owner, "Comments, 1 open").click();
  await button(owner, "Send to Codex").click();
  await log.getByText(`> ${COMMENT}`).waitFor();
  await log.getByText("was not connected when it was sent").waitFor();
  await button(owner, "Comments, 1 open").click();
  await button(owner, "Send to Codex").waitFor();
  await button(owner, "Resolve").click();
  await button(owner, "Reopen").waitFor();
  await button(owner, "Close").click();

  await owner.setViewportSize({ width: 375, height: 700 });
  await owner.getByRole("tab", { name: "Preview" }).click();
  await audit(owner, "the strip on a phone");
  await button(owner, "Share").click();
  const [download] = await Promise.all([owner.waitForEvent("download"), owner.getByText("Download").click()]);
  await button(owner, "Revoke link").click();
  await colleague.getByText("This link does not work").waitFor();

  const reader = await newVisitor(browser, product, { offline: true });
  await reader.setContent(await readFile(await download.path(), "utf8"));
  await reader.getByText(COMMENT).waitFor();
  await reader.getByRole("slider").first().fill("80");
  expect(
    await reader
      .getByAltText("/ before the change")
      .first()
      .evaluate((image) => [image.naturalWidth > 0, getComputedStyle(image).clipPath]),
  ).toEqual([true, expect.stringContaining("20%")]);
  await audit(reader, "the file");
});

test("a reviewer's hot-reload socket only listens, and revoking ends open sockets and streams", async () => {
  const { user, session } = await sessionOf({
    "package.json": manifest({ scripts: { start: "node app.js" } }),
    "app.js": LIVE_APP,
  });
  const { url } = await user.call("POST", `/sessions/${session.id}/review`);
  const { preview_url } = await apiClient(product, "").call("GET", new URL(url).pathname);
  const headersFor = (origin) => ({ host: new URL(origin).host });
  const seenByApp = async () => JSON.parse((await session.preview("/heard")).text);
  async function say(origin, path, protocol) {
    const socket = new WebSocket(`ws://127.0.0.1:${product.port}${path}`, protocol, { headers: headersFor(origin) });
    await once(socket, "open");
    socket.send("hello");
    return socket;
  }

  await expect.poll(async () => (await fetchPreview(preview_url, "/")).status).toBe(200);
  const sockets = [await say(preview_url, "/hot", "vite-hmr"), await say(preview_url, "/chat", "chat")];
  const owners = await say((await session.status()).preview_url, "/owner", "vite-hmr");
  const streaming = get({ host: "127.0.0.1", port: product.port, path: "/stream", headers: headersFor(preview_url) });
  const [stream] = await once(streaming, "response");
  await expect.poll(async () => (await seenByApp()).heard.sort()).toEqual(["/chat", "/owner"]);

  const ended = [...sockets, stream.resume()].map(
    (open) => new Promise((resolve) => open.on("close", resolve).on("error", resolve)),
  );
  await user.call("DELETE", `/sessions/${session.id}/review`);
  await Promise.all(ended);
  await expect.poll(async () => (await seenByApp()).sockets).toBe(1);
  expect([owners.readyState, (await fetchPreview(preview_url, "/")).status]).toEqual([WebSocket.OPEN, 404]);
  owners.terminate();
});

test("a pin inside a dialog is found again, and no step of a reviewer's saves anything for the owner", async () => {
  const { user, session } = await sessionOf({
    "index.html": htmlPage(
      `<button onclick="document.querySelector('dialog').show()">Edit</button>`,
      `<button onclick="localStorage.setItem('wiped', 'yes')">Wipe</button>`,
      "<dialog><p>Due date</p></dialog>",
    ),
  });
  const { url } = await user.call("POST", `/sessions/${session.id}/review`);
  const reviewer = await newVisitor(browser, product);
  const field = workspaceOf(reviewer).preview.getByText("Due date");
  await reviewer.goto(url);
  await button(workspaceOf(reviewer).preview, "Edit").click();
  await button(reviewer, "Comment").click();
  await expect.poll(() => field.evaluate((element) => getComputedStyle(element).cursor)).toBe("crosshair");
  await field.click();
  await reviewer.getByLabel("Your name").fill("Ana");
  await reviewer.getByLabel("Your comment").fill("Say when");
  await button(reviewer, "Send").click();
  const comments = () => user.call("GET", `/sessions/${session.id}/comments`);
  await expect.poll(comments).toMatchObject([{ steps: [{ action: "click", target: { label: "Edit" } }] }]);
  const [pinned] = await comments();
  const steps = JSON.parse(JSON.stringify(pinned.steps).replaceAll("Edit", "Wipe").replaceAll("(1)", "(2)"));
  const forged = { ...pinned, id: crypto.randomUUID(), text: "Look here", steps };
  await apiClient(product, "").call("POST", `${new URL(url).pathname}/comments`, forged);

  const owner = await newVisitor(browser, product);
  const { preview, previewFrame } = workspaceOf(owner);
  await signInWith(owner, user.token);
  await owner.goto(`/chat/${session.id}`);
  await previewIsLive(owner);
  async function show(text) {
    await button(owner, "Comments, 2 open").click();
    await owner
      .getByRole("dialog")
      .getByRole("listitem")
      .filter({ hasText: text })
      .getByRole("button", { name: /^Show/ })
      .click();
  }
  await show("Say when");
  await preview.getByText("Due date").waitFor();
  await preview.locator('[data-label="1"]').waitFor();
  await show("Look here");
  await owner.getByText("a step on the way could not be repeated").waitFor();
  await button(preview, "Wipe").waitFor();
  const wiped = async () => (await previewFrame()).evaluate(() => localStorage.getItem("wiped"));
  await expect.poll(wiped).toBeNull();
});

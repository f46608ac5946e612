// @module-tag slow
import { expect, test } from "vitest";
import { BOARD_APP } from "../support/board-app.ts";
import { addFile, addTest, say } from "../support/model-service.ts";
import { startBoards } from "./boards.ts";

const { model, board, outputs } = await startBoards();

test("every kind of step acts, and every kind of expectation can fail", async () => {
  const session = await board();
  const page = `<!doctype html><html lang="en"><title>All</title><h1>All</h1>
<label>Size <select onchange="note(this.value)"><option>S</option><option value="l">Large</option></select></label>
<p><span onmouseover="note('hovered')">Help</span> <span draggable="true">Card</span></p>
<p ondragover="event.preventDefault()" ondrop="note('dropped')">Done pile</p>
<label>Photo <input type="file" onchange="createImageBitmap(this.files[0]).then(({ width }) => note(width + ' wide'))"></label>
<a download="a.csv" href="data:text/csv,name,age">Export</a>
<table><tr><td><form>Ada</form><td><input type="checkbox" onclick="note('ticked')"><button onclick="note(confirm('Sure?') ? 'Ada gone' : 'Ada stays')">Delete</button>
<tr><td>Bob<td><button onclick="note('Bob is ' + prompt('Age?'))">Delete</button></table>
<input placeholder="Search" onkeydown="if (event.key === 'Enter') setTimeout(() => { note('found'); location.hash = '/7'; }, 900)">
<ul></ul><script>function note(text) { document.querySelector("ul").innerHTML += "<li>noted " + text; }</script>`;
  const acts = [
    ...[{ go_to: "/" }, { choose: "Size", option: "Large" }, { expect_value: "Size", is: "Large" }, { hover: "Help" }],
    ...[{ drag: "Card", to: "Done pile" }, { upload: "Photo", name: "me.png" }, { expect: "256 wide" }],
    ...[
      { download: "Export", contains: "name,age" },
      { click: "", role: "checkbox", within: "Ada" },
      { expect: "ticked" },
      { click: "Delete", answer: false },
      { expect: "Sure?" },
    ],
    ...[{ click: "Delete", within: "Bob", answer: "40" }, { press: "Enter", on: "Search" }, { wait: 1 }],
    { expect_order: ["noted l", "noted hovered", "noted dropped", "Ada stays", "Bob is 40", "found"] },
    ...[{ expect_count: "Delete", role: "button", is: 2 }, { expect_path: "/#/*" }],
    ...[
      { expect_style: "All", property: "font-weight", is: "700" },
      { request: "/api/posts", status: 200, contains: "Welcome" },
    ],
    { request: "/api/posts", method: "POST", json: {}, status: 400 },
  ];
  const wrong = [
    [{ expect_value: "Size", is: "Large" }, 'it is "S"'],
    [{ expect_not: "Delete", within: "Cy" }, "“Cy” is not on the page"],
    [{ expect_count: "Delete", is: 1 }, "it shows 2 times"],
    [{ expect_order: ["Bob", "Ada"] }, "the order is another"],
    [{ expect_path: "/other" }, "the address is /"],
    [{ expect_style: "All", property: "color", is: "red" }, "it is rgb(0, 0, 0)"],
    [{ download: "Export", contains: "email" }, "it holds “name,age”"],
    [{ request: "/api/posts", status: 200, lacks: "Welcome" }, "it holds “Welcome”"],
    [{ request: "/api/none", status: 200 }, "it answered 404: “Nothing here”"],
  ];
  model.script(
    addFile("page.html", page),
    addTest("Nothing expected", [{ go_to: "/" }]),
    addTest("Code", [{ evaluate: "1" }]),
    ...wrong.map(([step]) => addTest("All", [step])),
    addTest("All", acts),
    say("Done."),
  );
  await session.ask("Show all");
  expect(outputs().slice(1, 13)).toEqual(
    [
      "must expect something",
      "none of the kinds of step",
      ...wrong.map(([, why]) => why),
      "Passed, and fails without",
    ].map((text) => expect.stringContaining(text)),
  );
});

test("a request step passes the app's guard against forgery, and code that ends a start counts as run", async () => {
  const session = await board();
  const guard = `if (!user || headers["x-csrf-token"] !== "dummy") return response.writeHead(302, { location: "/" }).end();
  const post = Object.fromEntries(new URLSearchParams(await require("stream/consumers").text(request)));`;
  const posts = (status) => ({ request: "/api/posts", method: "POST", form: { title: "Zebra" }, status });
  model.script(
    await session.editing(
      ["server.js", /const post = .*/.exec(BOARD_APP["server.js"])[0], guard],
      ["server.js", "listen(4567)", 'listen(4567, () => setImmediate(() => { console.log("Ready"); }))'],
      ["app.js", "JSON.stringify(Object.fromEntries(new FormData(form)))", "new URLSearchParams(new FormData(form))"],
      ["app.js", "body });", 'body, headers: { "x-csrf-token": "dummy" } });'],
      ["page.html", "<header>", '<meta name="csrf-token" content="dummy"><header>'],
    ),
    addTest("Members post", [posts(302), { switch_to: "Ana" }, posts(201), { reload: true }, { expect: "Zebra" }]),
    say("Done."),
  );
  expect((await session.ask("Members alone post")).verdict).toMatchObject({ status: "passed", note: undefined });
});

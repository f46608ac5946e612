import { manifest } from "./archives.ts";

/** A notice board whose posts lie in a file. Its page is drawn in the browser, and its users sign in by name alone. */
export const BOARD_APP = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "page.html": `<!doctype html><html lang="en"><title>Board</title><link rel="stylesheet" href="/style.css">
<header><h1>Board</h1></header>
<form><label>Title <input name="title"></label><button>Post</button></form>
<ul></ul><p id="count"></p>
<script src="/app.js"></script>`,
  "style.css": "h1 { color: #222; }\n.post { margin: 4px; }\n",
  "app.js": `const form = document.querySelector("form");
async function load() {
  const posts = await (await fetch("/api/posts")).json();
  document.querySelector("ul").innerHTML = posts.map((post) => '<li class="post">' + post.title + "</li>").join("");
  document.querySelector("#count").textContent = "Posts: " + posts.length;
}
form.onsubmit = async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  await fetch("/api/posts", { method: "POST", body });
  load();
};
load();
`,
  "server.js": `const fs = require("fs");
const read = () => (fs.existsSync("posts.json") ? JSON.parse(fs.readFileSync("posts.json")) : [{ title: "Welcome" }]);
const parse = JSON.parse;
require("http").createServer(async (request, response) => {
  const { method, url, headers } = request;
  const user = /user=(\\w+)/.exec(headers.cookie ?? "")?.[1];
  const send = (status, body, type = "text/html") => response.writeHead(status, { "content-type": type }).end(body);
  if (url === "/") return send(200, fs.readFileSync("page.html"));
  if (url === "/app.js") return send(200, fs.readFileSync("app.js"), "text/javascript");
  if (url === "/style.css") return send(200, fs.readFileSync("style.css"), "text/css");
  if (url !== "/api/posts") return send(404, "Nothing here");
  if (method === "GET") return send(200, JSON.stringify(read()));
  const post = parse(await require("stream/consumers").text(request));
  if (!post.title) return send(400, "A title is needed");
  fs.writeFileSync("posts.json", JSON.stringify([...read(), { ...post, user }]));
  send(201, "");
}).listen(4567);
`,
};

export const BOARD_USERS = ["Ana", "Ben"].map((name) => ({
  ...{ id: name, name, cookie: `user=${name}`, path: "/" },
  storage: { local: [], session: [], databases: "[]", isWhole: true },
}));

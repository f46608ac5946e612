import { manifest } from "./archives.ts";

export const DESK_PASSWORDS = { ada: "dummy-admin-pw", max: "dummy-member-pw" };

/** It keeps its sessions in memory, so a restart signs everyone out. `/provider` signs in with no password. */
export const DESK_APP = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "server.js": `const sessions = new Map();
const passwords = ${JSON.stringify(DESK_PASSWORDS)};
function greet(user) {
  return "Hello, " + user;
}
require("http").createServer(async (request, response) => {
  const { method, url, headers } = request;
  const id = /sid=(\\w+)/.exec(headers.cookie ?? "")?.[1];
  const page = (html) => response.setHeader("content-type", "text/html").end("<!doctype html><html lang=en><title>Desk</title>" + html);
  const go = (location, cookie = []) => response.writeHead(303, { location, "set-cookie": cookie }).end();
  const signIn = (user, id = crypto.randomUUID().replaceAll("-", "")) => sessions.set(id, user) && go("/", "sid=" + id + "; Path=/; HttpOnly");
  if (url === "/provider") return signIn("pat");
  if (url === "/login" && method === "POST") {
    const form = new URLSearchParams(await require("stream/consumers").text(request));
    console.log("Signing in with", form.get("password"));
    return passwords[form.get("user")] === form.get("password") ? signIn(form.get("user")) : go("/login");
  }
  if (url === "/login") return page('<form method="post"><label>User <input name="user"></label><label>Password <input name="password" type="password"></label><button>Continue</button></form>');
  if (!sessions.has(id)) return go("/login");
  if (url === "/leave") return sessions.delete(id) && go("/login");
  page("<h1>" + greet(sessions.get(id)) + '</h1><form method="post" action="/leave"><button>Abmelden</button></form>');
}).listen(4567);
`,
};

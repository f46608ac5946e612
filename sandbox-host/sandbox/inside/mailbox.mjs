// Catches the mail that an app sends by SMTP or through Resend's client, and shows it as pages. It runs among the services.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer, json } from "node:stream/consumers";
import { escapeUTF8 as escaped } from "entities";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { REVIEWER_HEADER } from "./guard-vite-files.mjs";

/** @typedef {{ to: string, subject: string, html?: string | undefined, text?: string | undefined }} Mail */

const MAX_MAILS = 100;
const MAX_MAIL_BYTES = 10 * 1024 ** 2;
const STYLE =
  "font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; padding: 16px; overflow-wrap: anywhere";

const [smtpPort, pagePort] = process.argv.slice(2).map(Number);
mkdirSync("mail", { recursive: true });

const newestFirst = () => readdirSync("mail").sort().reverse();
/** @param {string} id @returns {Mail} */
const read = (id) => JSON.parse(readFileSync(`mail/${id}`, "utf8"));

/** @param {Mail} mail */
function keep(mail) {
  const id = `${Date.now()}-${randomUUID()}`;
  writeFileSync(`mail/${id}`, JSON.stringify(mail));
  for (const old of newestFirst().slice(MAX_MAILS)) rmSync(`mail/${old}`);
  console.log(`Caught a mail to ${mail.to}`);
  return id;
}

const smtp = new SMTPServer({
  authOptional: true,
  allowInsecureAuth: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  size: MAX_MAIL_BYTES,
  onAuth: ({ username }, _session, done) => done(null, { user: username ?? "anyone" }),
  onData(stream, { envelope }, done) {
    const to = envelope.rcptTo.map(({ address }) => address).join(", ");
    buffer(stream)
      .then((bytes) => PostalMime.parse(bytes))
      .then(({ subject = "", html, text }) => keep({ to, subject, html, text }))
      .then(() => done(), done);
  },
}).on("error", () => {});

const page = (/** @type {string} */ body) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Mailbox</title><body style="margin: 0">${body}`;

function inbox() {
  const items = newestFirst().map((id) => {
    const { to, subject } = read(id);
    return `<li><a href="/${id}">${escaped(subject || "No subject")}</a> to ${escaped(to)}`;
  });
  const list = items.length > 0 ? `<ul>${items.join("")}</ul>` : "<p>The app has sent no mail yet.</p>";
  return page(
    `<main style="${STYLE}"><h1>Mailbox</h1><p>What the app sends ends here, and reaches nobody.</p>${list}</main>`,
  );
}

/** @param {Mail} mail */
function message({ to, subject, html, text = "" }) {
  const linked = escaped(text).replace(/https?:\/\/\S+[^\s.,)]/g, '<a href="$&">$&</a>');
  const header = `<header style="${STYLE}; border-bottom: 1px solid #ddd"><a href="/">Mailbox</a> · <b>${escaped(subject)}</b> to ${escaped(to)}</header>`;
  // A link that opens a tab would leave the preview, and its sign-in.
  const body = html?.replace(/\starget=["']?_blank["']?/gi, "");
  return page(header + (body ?? `<main style="${STYLE}; white-space: pre-wrap">${linked}</main>`));
}

const pages = createServer(async (request, response) => {
  const { method, url = "", headers } = request;
  const send = (/** @type {number} */ status, /** @type {string} */ body, type = "text/html") =>
    response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(body);
  if (method === "POST" && url === "/emails") {
    const { to, subject = "", html, text } = Object(await json(request).catch(() => ({})));
    return send(200, JSON.stringify({ id: keep({ to: `${to}`, subject, html, text }) }), "application/json");
  }
  // A mail may hold a link that signs in as someone else.
  if (headers[REVIEWER_HEADER]) return send(404, page("The mailbox is for the app's team."));
  const id = newestFirst().find((each) => url.startsWith(`/${each}`));
  send(200, id ? message(read(id)) : inbox());
});

await Promise.all([
  once(pages.listen(pagePort, "127.0.0.1"), "listening"),
  once(smtp.listen(smtpPort, "127.0.0.1"), "listening"),
]);
console.log("The mailbox is ready");

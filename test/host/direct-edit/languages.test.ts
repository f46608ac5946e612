// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import { describe, expect, test } from "vitest";
import { edit } from "./edit.ts";

/** In each source `§` is text that must change, and "Book now" is code that must not. */
const SOURCES: Record<string, string[]> = {
  "src/Page.tsx": [
    '<a className="Book now" id="Book now" href="Book now" key="Book now" data-testid="Book now">§</a>',
    '<input name="Book now" value="Book now" placeholder="§" aria-label="§" title={"§"} />',
    '<input type="submit" value="§" />',
    '<Card heading="§" emptyState="§" variant="Book now" labelClassName="Book now" />',
    '<p>{busy ? "§" : `§ for ${price}`}{/* Book now */}</p>',
    '<p className={cn(on && "Book now", { size: "Book now" })} style={{ content: "Book now" }}>§</p>',
    "<style>{\".a::after { content: 'Book now' }\"}</style>",
    '<button onClick={() => toast("§")}>{t("Book now")}</button>',
    'const links = [{ id: "Book now", label: "§", "Book now": 1 }, "§"]; // Book now',
    'const buttonClasses = { primary: "Book now" }; const b = cva("Book now", { variants: { a: { label: "Book now" } } })',
    'import a from "Book now"; export * from "Book now"; import("Book now"); require("Book now"); map["Book now"]',
    'type Label = "Book now"; enum Step { Last = "Book now" } const a = <b>§</b>',
    'if (step === "Book now") go(); switch (step) { case "Book now": return <b>§</b> }',
    'console.log("Book now"); localStorage.getItem("Book now"); css`content: "Book now"`',
    'function Cta({ label = "§" }) {} Cta.displayName = "Book now"',
    'const text = "§ at https://example.com/Book now"',
  ],
  "templates/page.html": [
    '{% if a < b and name == "Book now" %}<b class="{% if on == "x" %}a{% endif %}" title="§">§ {{ "Book now" }}</b>{% endif %}',
    "{# Book now #}{% comment %}<p>Book now</p>{% endcomment %}<p>§</p>",
    "<table>{% for row in rows %}<tr><td>§</td></tr>{% endfor %}</table>",
  ],
  "views/page.ejs": ['<% if (a > b) { say("Book now") } %><a href="<%= to("x") %>">§ <%- "Book now" %></a>'],
  "views/page.hbs": ['{{#if (is a "Book now")}}§{{else}}{{{html}}} §{{/if}}{{!-- }} Book now --}}'],
  "server.js": [
    'res.send(`<h1 class="Book now ${size}">§ ${name}</h1><input placeholder="§">`)',
    'res.send("<a class=\\"Book now\\" title=\\"§\\">\\n§</a>")',
    'document.querySelector("Book now").textContent = "§"',
  ],
  "src/app/cta.ts": [
    '@Component({ selector: "Book now", template: `@if (a) {<b class="Book now">§</b>}` }) class Cta { title = <string>"§" }',
  ],
  "index.html": [
    '<!doctype html><title>§</title><meta name="description" content="§"><meta name="id" content="Book now">',
    '<!-- Book now --><style>/* Book now */</style><a class="Book now" title="§">§</a>',
    '<template><p>§</p></template><noscript>§</noscript><script>alert("§") // Book now</script>',
    '<p>{{ Book now }} §</p><script type="application/json">"Book now"</script>',
    '<p><a title="§">§<p>reopened',
  ],
  "src/Page.vue": [
    '<template><!-- Book now --><a class="Book now" :class="[\'Book now\']" title="§" :alt="\'§\'">§</a></template>',
    '<template><b v-if="a">{{ $t("Book now") }} § {{ a ? "§" : b }}</b><i v-else v-text="\'§\'" /></template>',
    '<script setup lang="ts">const label: string = "§"</script><style>/* Book now */</style>',
    '<template lang="pug">p.a Book now</template><script>export default { data: () => ({ title: "§" }) }</script>',
  ],
  "src/Page.svelte": [
    '<script lang="ts" generics="T extends Array<1>">const label: string = "§"</script><b class="Book now">§</b>',
    "{#if a}§{:else}{#each b as c}§{:else}§{/each}{/if}{#await d}§{:then}§{/await}{#snippet e()}§{/snippet}",
    '<Card title="§ {price}" label={a ? "§" : $t("Book now")} /><!-- Book now -->',
    '<p>§</p>\n<style lang="scss">\n$a: 1; // Book now\n</style>\n',
  ],
  "src/pages/index.astro": [
    '---\nconst title = "é😀 §"; // Book now\n---\n<Layout title="§"><h1 class="Book now">é § {a} §</h1></Layout>',
    '<ul>{items.map((item) => <li title={"§"}>§ {item}</li>)}</ul>{a ? "§" : <b>§</b>}{a ? <b>x</b> : "§"}',
    '<img alt=`§ ${a}` /><!-- Book now --><style>/* Book now */</style><script>alert("§")</script>',
  ],
  "src/app/page.html": [
    '@if (a) {<b class="Book now" title="§ {{ b }}" [attr.aria-label]="\'§\'">§</b>} @else { § }',
    "<p>{{ 'Book now' | translate }} § {{ a ? '§' : b }}</p><p translate>Book now</p>",
    "<p i18n>{count, plural, =0 {§} other {§ again}}</p>",
  ],
  "src/data.json": ['{ "Book now": [{ "id": "Book now", "name": "§", "className": "Book now" }] }'],
  "locales/en.json": ['{ "Book now": "§", "link": { "id": "§, {name}" } }'],
  "src/data.yaml": [
    "# Book now\nBook now: §\nid: Book now\nlist: [§, '§', \"§\"]\n---\nbody: |\n  First\n    §\n\n  Last\n",
  ],
  "content/post.md": [
    "---\ntitle: §\nslug: Book now\n---\n# §\n\n- **§** `Book now` [§](<Book now>)\n\n```\nBook now\n```\n",
    '<div class="Book now">§</div>\n\n| a |\n|---|\n| § |\n',
  ],
};

describe.for(Object.entries(SOURCES))("%s", ([path, sources]) => {
  test.for(sources)("%s", async (source) => {
    const windows = `\ufeff${source.replaceAll("\n", "\r\n")}\r\n`;
    for (const saved of [source, windows]) {
      const before = saved.replaceAll("§", "Book now");
      const after = (await edit(path, before, "Book now", "Reserve today")) ?? before;
      expect(after).toBe(saved.replaceAll("§", "Reserve today"));
    }
  });
});

test.for([
  [
    "a.jsx",
    "<p>\r\n  Don&apos;t miss\r\n  out\r\n</p>",
    "Don't miss out",
    "Don't miss it",
    "<p>\r\n  Don&apos;t miss\r\n  it\r\n</p>",
  ],
  ["a.jsx", '<p>Become{" "}\n  a host</p>', "Become a host", "List it", "<p>List it</p>"],
  ["a.jsx", '<p>Become{" "}\n  a host</p>', "Become a host", "Become a guide", '<p>Become{" "}\n  a guide</p>'],
  ["a.jsx", '<p>Don{"\'"}t go</p>', "Don’t go", "Stay", "<p>Stay</p>"],
  ["a.jsx", "<p>Try the beta</p>", "Try the beta", "", "<p></p>"],
  ["a.js", "const a = 'It\\'s caf\\u00e9 time'", "It’s café time", "It's tea time", "const a = 'It\\'s tea time'"],
  ["a.js", "const a = `From $40`", "40", "{price}", "const a = `From \\${price}`"],
  ["a.html", "<p>Bed&nbsp;&amp;\n  breakfast&hellip;</p>", "Bed & breakfast...", "B&B", "<p>B&amp;B</p>"],
  ["a.html", "<p>R&D</p>", "D", "copy", "<p>R&amp;copy</p>"],
  ["a.html", "<input placeholder=Search required>", "Search", "Find it", '<input placeholder="Find it" required>'],
  ["a.yml", "title: Sale now on # shown\n", "Sale", "New: sale", 'title: "New: sale now on" # shown\n'],
  ["a.yml", "title: Maybe\n", "Maybe", "No", 'title: "No"\n'],
  ["a.yml", "body: |\n  One\n  Two\nnext: 1\n", "Two", "2\n3", 'body: "One\\n2\\n3\\n"\nnext: 1\n'],
  ["a.md", "> Become a\n> host\n", "Become a host", "Become a *star*", "> Become a\n> \\*star\\*\n"],
])("%s: %j, %j to %j", async ([path = "", source = "", from = "", to = "", expected]) => {
  expect(await edit(path, source, from, to)).toBe(expected);
});

test.for([
  ["a.tsx", "<p>Book now</div>"],
  ["a.vue", "<template><p>Book now</template>"],
  ["a.svelte", "{#if a}Book now"],
  ["a.astro", "---\nconst = 1\n---\n<p>Book now</p>"],
  ["a.component.html", "<p>Book now</b>"],
  ["a.json", '{ "title": "Book now", }'],
  ["a.yml", "title: Book now\n  bad: [\n"],
  ["a.json", `${"[".repeat(50_000)}"Book now"${"]".repeat(50_000)}`],
])("%s is skipped when it cannot be parsed", async ([path = "", source = ""]) => {
  expect(await edit(path, source, "Book now", "Reserve")).toBeUndefined();
});

test.for([
  ['const state = "saved"', "saved"],
  ['const SAVED = "SAVED"', "Saved"],
  ['const tones = { calm: "flex items-center", text: "text-center" }', "center"],
  ['const next = "/trips/upcoming"', "trips"],
  ['const item = { label: "nav.trips" }', "trips"],
  ['const arrow = "M5 12h14 20"', "20"],
  ['const border = "1px solid Red"', "Red"],
  ['const message = "Hello {name}"', "name"],
])("%s holds no text", async ([source = "", text = ""]) => {
  expect(await edit("a.ts", source, text, "Other")).toBeUndefined();
});

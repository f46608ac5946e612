import clsx from "clsx";

const LINE_LOOKS: Record<string, string> = { "+": "bg-good-soft", "-": "bg-bad-soft", "@": "text-muted" };

function filesOf(diff: string) {
  return diff
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((text) => {
      const [header = "", ...lines] = text.trimEnd().split("\n");
      const start = lines.findIndex((line) => /^(@@|Binary files)/.test(line));
      return { name: header.replace(/^.* "?b\/(.*?)"?$/, "$1"), lines: lines.slice(Math.max(0, start)) };
    });
}

export function DiffView({ diff }: { diff: string }) {
  return filesOf(diff).map(({ name, lines }) => (
    <section key={name} className="overflow-hidden rounded-lg border font-mono text-xs/5">
      <h3 className="border-b bg-sunken px-2.5 py-1 font-medium wrap-anywhere">{name}</h3>
      {lines.map((line, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move
        <div key={at} className={clsx("px-2.5 wrap-anywhere whitespace-pre-wrap", LINE_LOOKS[line.charAt(0)])}>
          {line}
        </div>
      ))}
    </section>
  ));
}

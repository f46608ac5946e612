import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const COMPONENTS: Components = {
  // Images are not loaded, because a URL could carry the project's contents to a stranger without any click.
  img: ({ alt }) => <span>{alt}</span>,
  // Codex also links to files in its workspace, which mean nothing in a browser.
  a: ({ href, children }) =>
    href && /^(https?|mailto):/i.test(href) ? (
      <a href={href} target="_blank" rel="noreferrer" className="link">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
};

const INLINE_ONLY = { allowedElements: ["strong", "em", "code"], unwrapDisallowed: true };

/** Raw HTML in the text is shown as text. `inline` runs paragraphs and lists together into one line. */
export const Markdown = memo(({ text, inline }: { text: string; inline?: boolean }) => (
  <div className="markdown">
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS} {...(inline && INLINE_ONLY)}>
      {text}
    </ReactMarkdown>
  </div>
));

const SIGN_ON_LINK = /^(Your organisation uses single sign-on\..*?): (https?:\/\/\S+)(.*)$/s;

/** A failure's sentence, with GitHub's address for single sign-on as a link. */
export function SsoText({ text }: { text: string }) {
  const [, before, url, after] = SIGN_ON_LINK.exec(text) ?? [];
  if (!url) return text;
  return (
    <>
      {before}.{" "}
      <a href={url} target="_blank" rel="noreferrer" className="font-medium underline">
        Authorise it on {URL.parse(url)?.host}
      </a>
      {after && `.${after}`}
    </>
  );
}

const SIGN_ON_LINK = /^(Your organisation uses single sign-on\..*?): (https?:\/\/\S+)(.*)$/s;

/** Shows a failure's sentence, with GitHub's single sign-on address as a link. */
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

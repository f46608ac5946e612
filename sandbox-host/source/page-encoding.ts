import { isUtf8 } from "node:buffer";
import { getEncoding } from "encoding-sniffer/sniffer";
import iconv from "iconv-lite";

/** An HTML page is decoded as a browser would decode it. Any other file is UTF-8. */
const encodingOf = (path: string, bytes: Buffer) =>
  /\.html?$/i.test(path) ? getEncoding(bytes, { defaultEncoding: "UTF-8" }) : "UTF-8";

/** Returns a file's bytes. A character that its declared encoding lacks is written as a character reference. */
export function encodeFile(path: string, content: string): Buffer {
  const utf8 = Buffer.from(content);
  const encoding = encodingOf(path, utf8);
  if (encoding === "UTF-8" || !iconv.encodingExists(encoding)) return utf8;
  const fits = (letter: string) => iconv.decode(iconv.encode(letter, encoding), encoding) === letter;
  return iconv.encode(
    content.replace(/\P{ASCII}/gu, (letter) => (fits(letter) ? letter : `&#${letter.codePointAt(0)};`)),
    encoding,
  );
}

/** Returns undefined unless writing the text back would give the same bytes. */
export function decodeFile(path: string, bytes: Buffer): string | undefined {
  const encoding = encodingOf(path, bytes);
  if (encoding === "UTF-8") return isUtf8(bytes) ? bytes.toString() : undefined;
  const content = iconv.encodingExists(encoding) ? iconv.decode(bytes, encoding) : undefined;
  return content !== undefined && encodeFile(path, content).equals(bytes) ? content : undefined;
}

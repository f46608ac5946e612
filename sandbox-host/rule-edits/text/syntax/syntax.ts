/** A syntax is one way of writing text in source code. */
export interface Syntax {
  /** This pattern matches what does not stand for itself. It must be global, and have no capture groups. */
  escapes: RegExp;
  decode(token: string, index: number, raw: string): string;
  encode(text: string): string;
}

export type Decoder = Omit<Syntax, "encode">;

/** Decoded text remembers, for each of its code units, the raw range it came from. */
export interface DecodedText {
  text: string;
  startOf(index: number): number;
  endOf(index: number): number;
}

export function decode(raw: string, decoders: Decoder[]): string {
  return decoders.reduce((text, decoder) => text.replace(decoder.escapes, decoder.decode), raw);
}

export function encode(text: string, syntaxes: Syntax[]): string {
  return syntaxes.reduceRight((inner, syntax) => syntax.encode(inner), text);
}

export function decodeWithOffsets(raw: string, decoders: Decoder[]): DecodedText {
  const verbatim: DecodedText = { text: raw, startOf: (index) => index, endOf: (index) => index + 1 };
  return decoders.reduce(decodeFurther, verbatim);
}

function decodeFurther(outer: DecodedText, decoder: Decoder): DecodedText {
  const starts: number[] = [];
  const ends: number[] = [];
  let position = 0;
  const copyUpTo = (end: number) => {
    for (; position < end; position++) {
      starts.push(outer.startOf(position));
      ends.push(outer.endOf(position));
    }
  };
  const text = outer.text.replace(decoder.escapes, (token: string, index: number) => {
    copyUpTo(index);
    position += token.length;
    const decoded = decoder.decode(token, index, outer.text);
    for (let unit = 0; unit < decoded.length; unit++) {
      starts.push(outer.startOf(index));
      ends.push(outer.endOf(position - 1));
    }
    return decoded;
  });
  copyUpTo(outer.text.length);
  const rawEnd = outer.endOf(outer.text.length - 1);
  return { text, startOf: (index) => starts[index] ?? rawEnd, endOf: (index) => ends[index] ?? 0 };
}

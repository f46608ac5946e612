type Variables = Record<string, string>;

/** Reads a .env file with dotenv's `parse`, and returns the numbers of the lines that dotenv silently skips. */
export function readEnvText(text: string, parse: (text: string) => Variables) {
  const variables = parse(text);
  const continued = new Set(
    Object.values(variables).flatMap((value) =>
      value
        .split("\n")
        .slice(1)
        .map((line) => line.trim()),
    ),
  );
  const isRead = (line: string) =>
    /^(#|$)/.test(line) ||
    Object.keys(parse(line)).length > 0 ||
    continued.has(line) ||
    continued.has(line.replace(/\s*["'`]\s*(#.*)?$/, ""));
  const unreadLines = text.split(/\r\n?|\n/).flatMap((line, index) => (isRead(line.trim()) ? [] : [index + 1]));
  return { variables, unreadLines };
}

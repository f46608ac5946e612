import { parse } from "dotenv";
import { AppError } from "../protocol/errors.ts";

/** Reads a .env file as the project's own tools would. */
export function parseEnvFile(text: string): Record<string, string> {
  const variables = parse(text);
  const hasContent = text.split("\n").some((line) => /^\s*[^\s#]/.test(line));
  if (hasContent && Object.keys(variables).length === 0) {
    throw new AppError("invalid_input", "env: No variable was found. Write one on each line, as NAME=value.");
  }
  const broken = Object.keys(variables).find((name) => variables[name]?.includes("\0"));
  if (broken) throw new AppError("invalid_input", `env: The value of ${broken} holds a null character.`);
  return variables;
}

import { parse } from "dotenv";
import { readEnvText } from "../protocol/common/env-text.ts";
import { AppError } from "../protocol/common/errors.ts";

export function parseEnvFile(text: string): Record<string, string> {
  const { variables, unreadLines } = readEnvText(text, parse);
  if (unreadLines.length > 0) {
    const problem =
      Object.keys(variables).length === 0 ? "No variable was found" : `Line ${unreadLines[0]} holds no variable`;
    throw new AppError("invalid_input", `env: ${problem}. Write one on each line, as NAME=value.`);
  }
  const broken = Object.keys(variables).find((name) => variables[name]?.includes("\0"));
  if (broken) throw new AppError("invalid_input", `env: The value of ${broken} holds a null character.`);
  return variables;
}

import { AppError } from "../protocol/errors.ts";
import { accountObject } from "../storage/stubs.ts";
import { GitHub, nameOnGitHub } from "./github.ts";

/** It goes only to the GitHub that it belongs to. */
export const gitHubTokenFor = async (userId: string, url: string) =>
  nameOnGitHub({ url }) ? (await accountObject(userId).gitHub())?.token : undefined;

/** The connected token, if it can read the repository. A public one must not fail for a token that cannot. */
export async function importTokenFor(userId: string, url: string): Promise<string | undefined> {
  const [token, name = ""] = [await gitHubTokenFor(userId, url), nameOnGitHub({ url })];
  if (!token) return undefined;
  try {
    return (await new GitHub(token).findRepository(name)) && token;
  } catch (error) {
    if (!(error instanceof AppError) || !["forbidden", "bad_github_token"].includes(error.code)) return token;
    if (await new GitHub(undefined).findRepository(name).catch(() => undefined)) return undefined;
    throw new AppError("import_refused", error.message);
  }
}

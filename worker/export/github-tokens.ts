import { AppError } from "../protocol/common/errors.ts";
import { accountObject } from "../storage/stubs.ts";
import { GitHub, nameOnGitHub } from "./github.ts";

/** Returns the user's token only for a URL on the GitHub server that the token belongs to. */
export const gitHubTokenFor = async (userId: string, url: string) =>
  nameOnGitHub({ url }) ? (await accountObject(userId).gitHub())?.token : undefined;

/** Returns the connected token if it can read the repository. A bad token must not block a public import. */
export async function importTokenFor(userId: string, url: string): Promise<string | undefined> {
  const token = await gitHubTokenFor(userId, url);
  const name = nameOnGitHub({ url }) ?? "";
  if (!token) return undefined;
  try {
    return (await new GitHub(token).findRepository(name)) && token;
  } catch (error) {
    if (!(error instanceof AppError) || !["forbidden", "bad_github_token"].includes(error.code)) return token;
    if (await new GitHub(undefined).findRepository(name).catch(() => undefined)) return undefined;
    throw new AppError("import_refused", error.message);
  }
}

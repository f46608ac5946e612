import { singleSignOnText, tokenPolicyText } from "../../worker/protocol/api/export.ts";

import { MAX_FETCH_MS, MAX_PROJECT_BYTES, MAX_PROJECT_FILES } from "../../worker/protocol/common/limits.ts";
import { TurnFailure } from "../turn-failure.ts";

export const refusal = (sentence: string) => new TurnFailure("import_refused", sentence);

export const tooLarge = () => refusal(`The project is larger than ${MAX_PROJECT_BYTES / 2 ** 20} MB.`);

export const tookTooLong = () => refusal(`Fetching the project took more than ${MAX_FETCH_MS / 60_000} minutes.`);

export const tooManyFiles = () =>
  refusal(`The project has more than ${MAX_PROJECT_FILES.toLocaleString("en")} files, not counting ignored folders.`);

/** Returns a sentence for the user if git's errors say that the organisation does not take the token as it is. */
export function refusedByOrganisation(errors: string): string | undefined {
  if (!/SAML SSO/.test(errors)) return tokenPolicyText(errors);
  return singleSignOnText(/https?:\/\/\S+\/sso\b\S*/.exec(errors)?.[0]);
}

export function checkLimits(sizes: number[]) {
  if (sizes.length === 0) throw refusal("There are no project files in it.");
  if (sizes.length > MAX_PROJECT_FILES) throw tooManyFiles();
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_PROJECT_BYTES) throw tooLarge();
}

/** A longer chain of links counts as a loop, which leads nowhere. */
const MAX_LINK_HOPS = 40;

/** `links` maps each link's path to its target. Links are followed, since one can leave the project through another. */
export function checkLinks(links: Map<string, string>) {
  for (const start of links.keys()) {
    const reached: string[] = [];
    const ahead = start.split("/");
    for (let name = ahead.shift(), hops = 0; name !== undefined && hops < MAX_LINK_HOPS; name = ahead.shift()) {
      if (name === "" || name === ".") continue;
      const target = name === ".." ? undefined : links.get([...reached, name].join("/"));
      const leaves = name === ".." ? reached.pop() === undefined : target?.startsWith("/");
      if (leaves) throw refusal(`The link ${start} leads out of the project. Remove it, and import again.`);
      if (target !== undefined) {
        ahead.unshift(...target.split("/"));
        hops++;
      } else if (name !== "..") reached.push(name);
    }
  }
}

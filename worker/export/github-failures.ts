import { RequestError } from "@octokit/request-error";
import { singleSignOnText, tokenPolicyText } from "../protocol/api/export.ts";
import { AppError } from "../protocol/common/errors.ts";

const MAX_QUOTED_CHARS = 300;

export const statusOf = (error: unknown) => (error instanceof RequestError ? error.status : undefined);
export const messageOf = (error: unknown) => (error instanceof RequestError ? error.message : "");

/** Returns the header that GitHub sets on a 403 or 404 when the token lacks single sign-on authorisation. */
export const singleSignOnOf = (error: unknown) =>
  error instanceof RequestError ? /^required/.exec(`${error.response?.headers["x-github-sso"]}`)?.input : undefined;

export const MAY_NEED_SSO = "If your organisation uses single sign-on, authorise the token for it on GitHub.";

/** Replaces Octokit's error, which holds the request. Only `upstream_failed` leaves the outcome unknown. */
export const explainGitHub =
  (toDo: string, permission?: string) =>
  (error: unknown): never => {
    if (!(error instanceof RequestError)) throw error;
    const { status, message } = error;
    if (status === 401) {
      const advice = "It may be mistyped, expired or revoked. Connect a new one.";
      throw new AppError("bad_github_token", `GitHub did not accept the token. ${advice}`);
    }
    if (status === 429) {
      const minutes = Math.max(1, Math.ceil(Number(error.response?.headers["retry-after"]) / 60));
      const wait = minutes === 1 ? "a minute" : `${minutes} minutes`;
      throw new AppError(
        "too_many_requests",
        `GitHub's rate limit is reached. Nothing was lost: try again in ${wait}.`,
      );
    }
    const singleSignOn = singleSignOnOf(error);
    if (singleSignOn || (status === 403 && /SAML/.test(message)))
      throw new AppError("forbidden", singleSignOnText(/url=(https?:\S+)/.exec(singleSignOn ?? "")?.[1]));
    const policy = status === 403 && tokenPolicyText(message);
    if (policy) throw new AppError("forbidden", policy);
    if (status === 403 || status === 404) {
      const needed = permission ? `the ${permission} permission (read and write)` : "access to it";
      const advice = [`Connect one with ${needed}, or the repo scope.`, ...(status === 404 ? [MAY_NEED_SSO] : [])];
      throw new AppError("forbidden", `The token may not ${toDo}. ${advice.join(" ")}`);
    }
    if (status >= 500)
      throw new AppError("upstream_failed", "GitHub is not answering. Nothing was lost: try again in a moment.");
    throw new AppError("conflict", `GitHub refused: ${message.slice(0, MAX_QUOTED_CHARS).toWellFormed()}`);
  };

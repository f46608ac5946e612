import { expect, test } from "vitest";
import { parseGitAddress } from "../../worker/projects/git-address.ts";

const APP = "https://github.com/team/app";
const parse = (pasted) => parseGitAddress(pasted, "https://github.com");

test.each([
  ["https://github.com/team/app", APP],
  ["https://www.GitHub.com/team/app/", APP],
  ["github.com/team/app.git", `${APP}.git`],
  ["team/app", APP],
  ["git@github.com:team/app.git", `${APP}.git`],
  ["ssh://git@git.company.com:2222/group/sub/app.git", "https://git.company.com/group/sub/app.git"],
  ['git clone "git+https://github.com/team/app"', APP],
  ["https://github.com/team/app/pulls?q=x#top", APP],
  ["https://github.com/team/app/tree/feature/x/apps/my%20web", APP, ["feature", "x", "apps", "my web"]],
  ["https://github.com/team/app/blob/main/web/package.json", APP, ["main", "web"]],
  ["https://github.com/team/tree/tree/main", "https://github.com/team/tree", ["main"]],
  ["gitlab.com/group/sub/app/-/tree/main/web?ref_type=heads", "https://gitlab.com/group/sub/app", ["main", "web"]],
  ["https://pat@bitbucket.org/team/app/src/main/", "https://bitbucket.org/team/app", ["main"]],
  ["localhost:3000/app/tree/main", "http://localhost:3000/app", ["main"]],
])("%s", (pasted, url, treePath = []) => {
  expect(parse(pasted)).toEqual({ url, treePath });
});

test("on an Enterprise server, the short form and a page's address name a repository of that server", () => {
  for (const pasted of ["company/app", "https://git.company.com/company/app/pulls"])
    expect(parseGitAddress(pasted, "https://git.company.com").url).toBe("https://git.company.com/company/app");
});

test("a password in the address becomes the token, and leaves the address", () => {
  expect(parse("https://pat:s%40cret@github.com/team/app")).toEqual({
    url: APP,
    treePath: [],
    token: "pat:s@cret",
  });
});

test.each(["ext::sh -c id", "file:///srv/app.git", "/srv/app", "github.com", "https://github.com/a/b/tree/%"])(
  "%s is refused",
  (pasted) => {
    expect(() => parse(pasted)).toThrow(/^git_url: /);
  },
);

import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MAX_PROJECT_BYTES, MAX_PROJECT_FILES } from "../../worker/protocol/common/limits.ts";
import { register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { startGitServer } from "../support/git-server.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";
import { SLOW } from "../support/suites.ts";

const page = (text) => `<!doctype html><h1>${text}</h1>`;

let git: Awaited<ReturnType<typeof startGitServer>>;
let unlisted: Awaited<ReturnType<typeof startGitServer>>;
let tip: string;
let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;

const allFiles = async () => (await user.call("GET", `/projects/detect/${session.id}`)).file_structure.all_files;
const heading = async (path = "/") => /<h1[^>]*>(.*)<\/h1>/.exec((await session.preview(path)).text)?.[1];

async function importAnew(project) {
  const before = session.id;
  const wasBlank = (await session.versions()).every(({ made_by }) => made_by === null);
  expect((await session.import(project)).status).toBe("running");
  expect(session.id === before).toBe(wasBlank);
  expect((await session.versions()).map(({ made_by }) => made_by)).toEqual([null, "import"]);
}

/** A slow refusal comes in the status, after a 202. */
const refusalOf = (importing) =>
  importing.then(
    ({ import_error }) => import_error,
    ({ message }) => message,
  );

beforeAll(async () => {
  [git, unlisted] = [await startGitServer(), await startGitServer()];
  await git.commit("team/site", { "index.html": page("First") });
  tip = await git.commit("team/site", { "index.html": page("Trunk") });
  await git.commit(
    "team/site",
    { "index.html": page("Branch"), "docs/guide/index.html": page("Guide") },
    "feature/new-look",
  );
  await git.commit("private/site", { "index.html": page("Private") });
  product = await startProduct({ ...PARTIAL_CHECK, GIT_ALLOW: `127.0.0.1:${git.port}` });
  user = await register(product);
  session = await user.starterSession();
});

afterAll(async () => {
  await product?.dispose();
  await git?.close();
  await unlisted?.close();
});

describe("a zip as people make it", () => {
  const clean = ["café/menü.html", "index.html"];

  test.each([
    [
      "with a wrapper folder and macOS extras",
      {
        "My App/index.html": page("Hi"),
        "My App/cafe\u0301/menu\u0308.html": page("Menu"),
        "My App/.DS_Store": "",
        "__MACOSX/My App/._index.html": "",
      },
    ],
    ["with Windows separators", { "app\\index.html": page("Hi"), "app\\café\\menü.html": page("Menu") }],
    [
      "with node_modules and .git",
      {
        "index.html": page("Hi"),
        "café/menü.html": page("Menu"),
        "node_modules/.bin/x": { linkTo: "/etc/hostname" },
        ".git/config": "",
      },
    ],
  ])("%s gives the same project as a clean one", async (_how, files) => {
    await importAnew(await zipOf(files));
    expect(await allFiles()).toEqual(clean);
    expect([await heading(), await heading(encodeURI("/café/menü.html"))]).toEqual(["Hi", "Menu"]);
  });

  test("what it ignores stays out of the version, and its private .env becomes the session's", async () => {
    await session.import(
      await zipOf({
        "index.html": page("Hi"),
        ".gitignore": "dist/\n.env*\n",
        ".env.example": "SHOP=",
        "dist/out.js": "",
        ".env": "API_KEY=dummy-zip-secret",
      }),
    );
    expect(await allFiles()).toEqual([".env.example", ".gitignore", "index.html"]);
    expect((await user.call("GET", `/projects/settings/${session.id}`)).env_names).toEqual(["API_KEY"]);
  });

  test.each([
    ["its package", { "site/package.json": manifest({ name: "@acme/corner-shop" }) }, "corner-shop"],
    ["its folder", {}, "site"],
  ])("its app is named after %s", async (_what, files, name) => {
    const owner = await register(product);
    await (await owner.starterSession()).import(await zipOf({ "site/index.html": page("Hi"), ...files }));
    expect(await owner.call("GET", "/apps")).toMatchObject([{ name }]);
  });

  test("CRLF and a byte-order mark survive an edit, which is a one-line change", async () => {
    const original = "\ufeff<!doctype html>\r\n<h1>Old words</h1>\r\n<p>More</p>\r\n";
    await session.import(await zipOf({ "index.html": original, ".gitattributes": "* text=auto" }));
    expect((await session.ask('Change "Old words" to "New words"')).result.files).toEqual(["index.html"]);
    expect(await readFile(join(product.workspace(session.id), "index.html"), "utf8")).toBe(
      original.replace("Old", "New"),
    );
  });
});

describe("a git address", SLOW, () => {
  test.each([
    ["/team/site.git", {}, "Trunk"],
    ["/team/site/", {}, "Trunk"],
    ["/team/site", { branch: "feature/new-look" }, "Branch"],
    ["/team/site/tree/feature/new-look/docs/guide?tab=readme", {}, "Guide"],
  ])("%s %j", async (path, more, expected) => {
    await importAnew({ git_url: ` 127.0.0.1:${git.port}${path}\n`, ...more });
    expect(await heading()).toBe(expected);
  });

  test("a token opens a private repository, and is stored and logged nowhere", async () => {
    const request = { git_url: `${git.url}/private/site` };
    expect(await refusalOf(session.import(request))).toMatch("If it is private, add a token");
    expect(await refusalOf(session.import({ ...request, token: "wrong" }))).toMatch("token may read it");
    await session.import({ ...request, token: git.token });
    expect(await heading()).toBe("Private");

    const entries = await readdir(product.dataDir, { recursive: true, withFileTypes: true });
    const paths = entries
      .filter((entry) => entry.isFile() && !entry.parentPath.includes("node_modules"))
      .map((file) => join(file.parentPath, file.name));
    expect(paths).toContainEqual(expect.stringMatching(/\.sqlite$/));
    for (const path of paths) expect((await readFile(path).catch(() => "")).includes(git.token), path).toBe(false);
    expect(product.output() + (await session.logs()) + JSON.stringify(await session.messages())).not.toContain(
      git.token,
    );
  });

  test("keeps its ancestry, on a host that was wiped too", async () => {
    await session.import({ git_url: `${git.url}/team/site` });
    expect((await session.versions()).at(-1)).toMatchObject({ commit: tip, made_by: "import" });
    await user.call("POST", "/dev-servers/cleanup");
    await rm(join(product.workspace(session.id), ".."), { recursive: true, force: true });
    await user.call("POST", `/dev-servers/start/${session.id}`);
    await session.running();
    const history = join(product.workspace(session.id), "../history");
    expect((await execa("git", ["--git-dir", history, "rev-list", "--count", "HEAD"])).stdout).toBe("2");
  });
});

describe("a refusal says why, and the session is as it was", () => {
  beforeAll(async () => importAnew(await zipOf({ "index.html": page("As it was") })));

  async function damaged() {
    const zip = await zipOf({ "index.html": crypto.randomUUID().repeat(50) });
    zip[50] ^= 0xff;
    return zip;
  }

  /** Declares more than it holds, as a zip bomb does less. Nothing is unpacked to find that out. */
  async function claimingTooMuch() {
    const zip = await zipOf({ "big.bin": "x" });
    zip.writeUInt32LE(MAX_PROJECT_BYTES + 1, zip.indexOf("PK\x01\x02") + 24);
    return zip;
  }

  async function tooManyFiles() {
    const zip = await zipOf({ "00000": "" });
    const start = zip.indexOf("PK\x01\x02");
    const end = zip.indexOf("PK\x05\x06");
    const records = Array.from({ length: MAX_PROJECT_FILES + 1 }, (_, index) => {
      const record = Buffer.from(zip.subarray(start, end));
      record.write(`${index}`.padStart(5, "0"), 46);
      return record;
    });
    const tail = Buffer.from(zip.subarray(end));
    for (const offset of [8, 10]) tail.writeUInt16LE(records.length, offset);
    tail.writeUInt32LE(records.length * (end - start), 12);
    return Buffer.concat([zip.subarray(0, start), ...records, tail]);
  }

  async function repositoryWithLink() {
    await git.commit("team/linked", { "index.html": page("Hi"), up: { linkTo: "../.." } });
    return { git_url: `${git.url}/team/linked` };
  }

  test.each([
    ["not a zip", () => Buffer.from("just some text"), /not a zip, or it is damaged/],
    ["a zip that is cut short", async () => (await zipOf({ "index.html": page("Hi") })).subarray(0, 60), /damaged/],
    ["a damaged file in a zip", damaged, /damaged/],
    ["an empty zip", () => zipOf({ "__MACOSX/x": "" }), /no project files/],
    ["a path that climbs out", () => zipOf({ "index.html": "", "a/../../evil": "" }), /leads out of the project/],
    ["an absolute path", () => zipOf({ "index.html": "", "/tmp/evil": "" }), /leads out of the project/],
    ["a link that leads out", () => zipOf({ "index.html": "", out: { linkTo: "/etc" } }), /link out leads out/],
    [
      "a link that leads out through another",
      () => zipOf({ "index.html": "", here: { linkTo: "." }, out: { linkTo: "here/.." } }),
      /link out leads out/,
    ],
    ["too much unpacked", claimingTooMuch, /larger than 500 MB/],
    ["too many files", tooManyFiles, /more than 50,000 files/],
    ["a link in a repository", repositoryWithLink, /link up leads out/],
    ["a missing repository", () => ({ git_url: `${git.url}/team/none` }), /not found/],
    [
      "a missing branch",
      () => ({ git_url: `${git.url}/team/site`, branch: "--upload-pack=x" }),
      /no branch called --upload-pack=x/,
    ],
    ["a missing folder", () => ({ git_url: `${git.url}/team/site`, root: "apps/web" }), /no folder "apps\/web"/],
    [
      "a private remote that is not listed",
      () => ({ git_url: `${unlisted.url}/team/site` }),
      /private network.*GIT_ALLOW/,
    ],
    ["a local folder", () => ({ git_url: "file:///tmp/x" }), /git_url/],
  ])("%s", async (_what, project, why) => {
    const stateOf = async () => [await session.versions(), await session.messages(), await allFiles(), await heading()];
    const before = await stateOf();
    expect(await refusalOf(user.session(session.id).import(await project()))).toMatch(why);
    expect(await stateOf()).toEqual(before);
    expect(unlisted.requests).toEqual([]);
  });
});

test("with isolation off, an imported project runs only after consent", SLOW, async () => {
  const open = await startProduct({ ...PARTIAL_CHECK, SANDBOX: "off" });
  try {
    const own = await (await register(open)).starterSession();
    const server = 'require("http").createServer((_, out) => out.end("ran")).listen(process.env.PORT)';
    const status = await own.import(
      await zipOf({ "package.json": manifest({ scripts: { start: "node server.js" } }), "server.js": server }),
    );
    expect(status).toMatchObject({ status: "error", failure: { kind: "needs_consent" } });
    await own.configure({ run_without_isolation: true });
    expect((await own.preview("/")).text).toBe("ran");
  } finally {
    await open.dispose();
  }
});

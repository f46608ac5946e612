import { describe, expect, it, vi } from "vitest";
import { fieldErrors } from "../../web/project/field-errors.ts";
import { changesIn, formOf } from "../../web/project/settings-form.ts";
import { blankSource, gitRequest, isComplete, zipProblem } from "../../web/project/source.ts";
import { NewSession, type NewSessionDeps } from "../../web/start/new-session.ts";
import { type ProjectSettings, UpdateProjectSettings } from "../../worker/protocol/api/projects.ts";
import { MAX_ZIP_BYTES } from "../../worker/protocol/common/limits.ts";

describe("a new session", () => {
  const FIELDS = { title: "Shop", description: null };
  const refused = () => Promise.reject(new Error("That zip is damaged."));
  const accepted = () => Promise.resolve();

  function newSession() {
    const deps = {
      create: vi.fn<NewSessionDeps["create"]>(async () => ({ id: "one" })),
      update: vi.fn<NewSessionDeps["update"]>(async () => null),
      delete: vi.fn<NewSessionDeps["delete"]>(async () => null),
    };
    return { deps, session: new NewSession(deps) };
  }

  it("serves the next try after a refusal, under the newer title, and then stays", async () => {
    const { deps, session } = newSession();
    await expect(session.submit(FIELDS, refused)).rejects.toThrow("damaged");
    expect(await session.submit({ ...FIELDS, title: "Store" }, accepted)).toBe("one");
    await session.discard();
    expect(deps.create).toHaveBeenCalledOnce();
    expect(deps.update).toHaveBeenCalledExactlyOnceWith("one", { ...FIELDS, title: "Store" });
    expect(deps.delete).not.toHaveBeenCalled();
  });

  it("is deleted when the form is cancelled during an upload, which stops", async () => {
    const { deps, session } = newSession();
    const uploading = Promise.withResolvers<void>();
    const submitted = session.submit(FIELDS, (_id, signal) => {
      uploading.resolve();
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve()));
    });
    await uploading.promise;
    await Promise.all([session.discard(), expect(submitted).rejects.toThrow()]);
    expect(deps.delete).toHaveBeenCalledExactlyOnceWith("one");
  });

  it("is deleted when the form is cancelled before it exists", async () => {
    const { deps, session } = newSession();
    const fill = vi.fn(accepted);
    const submitted = session.submit(FIELDS, fill);
    await Promise.all([session.discard(), expect(submitted).rejects.toThrow()]);
    expect(deps.delete).toHaveBeenCalledExactlyOnceWith("one");
    expect(fill).not.toHaveBeenCalled();
  });
});

describe("a source", () => {
  it.each([
    ["shop.ZIP", MAX_ZIP_BYTES, null],
    ["shop.zip", MAX_ZIP_BYTES + 1, expect.stringContaining("is 100.1 MB, and the limit is 100 MB")],
    ["shop.zip", 0, "That file is empty."],
    ["shop.tar.gz", 10, expect.stringContaining("not a zip")],
  ])("judges %s of %i bytes before any upload", (name, size, problem) => {
    expect(zipProblem({ name, size })).toEqual(problem);
  });

  it("needs an address for git, and sends no empty option", () => {
    const source = blankSource("git");
    expect(isComplete(source)).toBe(false);
    source.git = { ...source.git, git_url: " example.test/shop ", branch: " " };
    expect([isComplete(source), JSON.stringify(gitRequest(source))]).toEqual([true, '{"git_url":"example.test/shop"}']);
  });
});

describe("the settings form", () => {
  const SAVED: ProjectSettings = {
    source: { kind: "zip" },
    root: "",
    install_command: null,
    build_command: null,
    check_command: null,
    start_command: "npm start",
    env_names: ["API_KEY"],
    registry_url: "https://npm.example.test/",
    registry_scope: null,
    has_registry_token: true,
    allowed_hosts: ["a.example.test"],
    install_hosts: [],
    run_without_isolation: false,
  };

  it.each([
    [{}, {}],
    [{ start_command: " npm start ", more_env: " \n", allowed_hosts: "a.example.test\n\n" }, {}],
    [
      { start_command: "", root: "" },
      { start_command: null, root: null },
    ],
    [
      { more_env: "A=1\n", variables: { B: "", C: null, D: "4" }, registry_token: null },
      { more_env: "A=1\n", variables: { C: null, D: "4" }, registry_token: null },
    ],
    [{ allowed_hosts: "a.example.test, b.example.test" }, { allowed_hosts: ["a.example.test", "b.example.test"] }],
    [{ allowed_hosts: "" }, { allowed_hosts: [] }],
  ])("sends only what changed: %j", (typed, changes) => {
    expect(changesIn({ ...formOf(SAVED), ...typed }, SAVED)).toStrictEqual(changes);
  });

  it("objects beside the field, in the server's words", () => {
    expect([...fieldErrors(UpdateProjectSettings, { root: "../other", allowed_hosts: ["ok.test", "://"] })]).toEqual([
      ["root", ["The folder must be inside the project."]],
      ["allowed_hosts", ["Enter a host name such as api.company.com"]],
    ]);
  });
});

import { once } from "node:events";
import { cp, mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { freePort } from "../../scripts/launcher/ports.ts";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { apiClient, register } from "../support/api-user.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { DEMO_KEY, run, startModelService } from "../support/model-service.ts";
import { survivors } from "../support/processes.ts";
import { npmRun, ROOT, startProduct } from "../support/product.ts";
import { SLOW } from "../support/suites.ts";

let scratch: string;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "reshape-test-"));
});

afterAll(() => rm(scratch, { recursive: true, force: true }));

async function refusal(settings, cwd?) {
  const start = npmRun(["start"], { PORT: `${await freePort()}`, DATA_DIR: join(scratch, "data"), ...settings }, cwd);
  expect(await start.ended).toBe(1);
  expect(start.output).not.toMatch(/^\s+at /m);
  return start.output.trim().split("\n").at(-1);
}

describe("one sentence says what to do about", () => {
  test("a busy port", async () => {
    const other = await serveOnLoopback(() => {});
    const sentence = await refusal({ PORT: `${other.port}` }).finally(other.close);
    expect(sentence).toBe(`Port ${other.port} is in use: stop what is using it, or run "npm start -- --port 8001".`);
  });

  test("an unreachable registry", async () => {
    const clone = join(scratch, "clone");
    for (const path of ["package.json", "package-lock.json", ".npmrc", "bin", "scripts"])
      await cp(join(ROOT, path), join(clone, path), { recursive: true });
    const offline = {
      npm_config_registry: `http://127.0.0.1:${await freePort()}`,
      npm_config_cache: join(scratch, "cache"),
    };
    expect(await refusal(offline, clone)).toMatch(
      /^The npm registry could not be reached \(ECONNREFUSED\): check your network/,
    );
  });

  test("a missing git", async () => {
    const bin = join(scratch, "bin");
    await mkdir(bin);
    await symlink(process.execPath, join(bin, "node"));
    const { stderr } = await execa("node", ["scripts/with-tools.mjs", "node"], {
      cwd: ROOT,
      env: { PATH: bin },
      reject: false,
    });
    expect(stderr).toBe("git was not found: install git, then run this again.");
  });

  test.each([
    [{ PORT: "eighty" }, "The setting PORT must be a number from 1 to 65535."],
    [{ SANDBOX: "maybe" }, "The setting SANDBOX must be auto, on or off."],
    [
      { MODEL_BASE_URL: "localhost:11434" },
      "The setting MODEL_BASE_URL must be an address that starts with http:// or https://.",
    ],
  ])("a bad setting: %j", async (settings, sentence) => {
    expect(await refusal(settings)).toBe(sentence);
  });

  test("serving other computers without isolation", SLOW, async () => {
    expect(await refusal({ SANDBOX: "off", PUBLIC_URL: "https://reshape.example" })).toMatch(
      /serves only its own computer/,
    );
  });
});

test.each(["auto", "off"])(
  "with SANDBOX=%s, Ctrl-C in mid-turn leaves no process, and a second start skips the set-up",
  SLOW,
  async (SANDBOX) => {
    const model = await startModelService();
    const settings = { MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, SANDBOX };
    const product = await startProduct(settings, { prepareData: async () => {} });
    try {
      expect(product.output()).toContain("Preparing");
      expect(product.output().match(/https?:\/\/\S+/g)).toEqual([product.url]);
      expect(await refusal({ DATA_DIR: product.dataDir })).toMatch(/is already using/);
      const session = await (await (await register(product)).starterSession()).running();
      model.script(run("sleep 986", { yield_time_ms: 30_000 }));
      await session.send("Take your time");
      await expect.poll(() => product.processes().map(({ command }) => command)).toContain("sleep 986");

      const processes = product.processes();
      await product.stop();
      await expect.poll(() => survivors(processes)).toEqual([]);

      product.settings.npm_config_registry = `http://127.0.0.1:${await freePort()}`;
      await product.start();
      expect(product.output()).not.toMatch(/Installing|Building|Preparing/);
    } finally {
      await product.dispose();
      model.close();
    }
  },
);

test("the operator can reset a password, which signs the user out, whether or not reshape runs", SLOW, async () => {
  const product = await startProduct();
  const reset = async (email) => {
    const command = npmRun(["reset-password", "--", email], product.settings);
    return { code: await command.ended, output: command.output.trim() };
  };
  const signIn = (email, { output }) =>
    apiClient(product, "").call("POST", "/auth/login", { email, password: output.split(" ").at(-1) });
  try {
    const user = await register(product, "connected");
    const { id } = await user.starterSession();
    const socket = new WebSocket(`${product.url}/api/chat/ws?sessionId=${id}&token=${user.token}`);
    await once(socket, "message");
    const closed = once(socket, "close");
    const first = await reset(user.email.toUpperCase());
    expect(first).toEqual({ code: 0, output: expect.stringMatching(/^\S+ is signed out/) });
    expect((await closed)[0]).toBe(CloseCode.invalidToken);
    await expect(user.call("GET", "/auth/me")).rejects.toThrow("401");
    const { access_token: token } = await signIn(user.email, first);
    expect(await reset("no@example.com")).toEqual({ code: 1, output: "No account has the email no@example.com." });

    await product.stop();
    expect(await reset("x' or '1'='1")).toEqual({ code: 1, output: "No account has the email x' or '1'='1." });
    const second = await reset(user.email);
    await product.start();
    await expect(apiClient(product, token).call("GET", "/auth/me")).rejects.toThrow("401");
    expect(await signIn(user.email, second)).toHaveProperty("access_token");
  } finally {
    await product.dispose();
  }
});

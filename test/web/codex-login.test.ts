import { describe, expect, it, vi } from "vitest";
import { type LoginDeps, openLogin, pollUntilConnected, saysNotConnected } from "../../web/codex/login-flow.ts";
import { systemClock } from "../../web/lib/clock.ts";
import { freezeTime, pass } from "./fake-network.ts";

freezeTime();

const answers = (auth_path: string) => async () => ({ auth_path, auth_url: "" });
const fails = () => Promise.reject(new TypeError("Failed to fetch"));

function login(overrides: Partial<LoginDeps>) {
  const popup = { navigate: vi.fn(), close: vi.fn() };
  const openPopup = vi.fn(() => popup);
  const deps = { isSignedIn: true, openPopup, start: answers("/user"), startDemo: answers("/demo"), ...overrides };
  return { popup, openPopup, failure: openLogin(deps) };
}

describe("opening the login", () => {
  it("opens the popup within the click", () => {
    expect(login({}).openPopup).toHaveBeenCalledOnce();
  });

  it.each([
    [{}, "/user"],
    [{ isSignedIn: false }, "/demo"],
    [{ start: fails }, "/demo"],
  ])("with %o goes to %s", async (overrides, address) => {
    const { popup, failure } = login(overrides);
    expect(await failure).toBeNull();
    expect(popup.navigate).toHaveBeenCalledWith(address);
  });

  it("says when the popup is blocked", async () => {
    expect(await login({ openPopup: () => null }).failure).toBe("Popup blocked. Please allow popups for this site.");
  });

  it.each([
    ["Failed to start Codex login", { start: fails, startDemo: fails }],
    ["Failed to open Codex login", { start: answers("") }],
    ["Failed to open Codex demo login", { isSignedIn: false, startDemo: fails }],
    ["Demo login did not return an auth URL. Please try again.", { isSignedIn: false, startDemo: answers("") }],
  ])("closes the popup and says %j", async (text, overrides) => {
    const { popup, failure } = login(overrides);
    expect(await failure).toBe(text);
    expect(popup.close).toHaveBeenCalledOnce();
  });
});

describe("polling", () => {
  it("asks every 1.5 s and gives up after 60 s", async () => {
    const isConnected = vi.fn(async () => false);
    void pollUntilConnected(systemClock, isConnected, new AbortController().signal);
    await pass(120_000);
    expect(isConnected).toHaveBeenCalledTimes(40);
  });

  it("outlasts a failed request and stops once connected", async () => {
    const isConnected = vi.fn(async () => true).mockImplementationOnce(fails);
    void pollUntilConnected(systemClock, isConnected, new AbortController().signal);
    await pass(120_000);
    expect(isConnected).toHaveBeenCalledTimes(2);
  });
});

it.each([
  ["Unauthorized", true],
  ["Not logged in", true],
  ["login required", true],
  ["HTTP 401", true],
  ["Logged in using ChatGPT", false],
])("reads the session status %j", (text, expected) => {
  expect(saysNotConnected(text)).toBe(expected);
});

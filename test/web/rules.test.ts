import { describe, expect, it } from "vitest";
import { areFilledIn, checkNewPassword, demoCredentials } from "../../web/auth/credentials.ts";
import { baseAddress, socketAddress } from "../../web/lib/address.ts";
import { randomHex } from "../../web/lib/random.ts";
import { confidenceTone, isAllowed, proxyPath } from "../../web/preview/preview-rules.ts";
import { isDemoEmail, RegisterRequest } from "../../worker/protocol/api/accounts.ts";

describe("addresses", () => {
  it.each([
    [undefined, "https://app.example", "https://app.example"],
    [undefined, "null", "http://localhost:8000"],
    ["https://api.example/", "https://app.example", "https://api.example"],
    ["http://localhost:9000", "http://laptop.test:5173", "http://laptop.test:9000"],
    ["http://127.0.0.1", "http://localhost:5173", "http://localhost:8000"],
    ["http://[::1]:9000/v1", "http://localhost:5173", "http://localhost:9000/v1"],
  ])("turns the setting %s on page %s into %s", (configured, page, expected) => {
    expect(baseAddress(configured, page)).toBe(expected);
  });

  it("gives sockets the matching scheme", () => {
    expect(["http://a", "https://a"].map(socketAddress)).toEqual(["ws://a", "wss://a"]);
  });

  it.each([
    ["/", "/?v=7"],
    ["/homes/3?guests=2#reviews", "/homes/3?guests=2&v=7#reviews"],
    ["/../../../auth/me", "/auth/me?v=7"],
    ["/%2e%2e/.//x", "/x?v=7"],
  ])("keeps the route %s under the session's proxy", (route, expected) => {
    expect(proxyPath("s", route, 7)).toBe(`/api/preview/proxy/s${expected}`);
  });
});

describe("credentials", () => {
  it.each([
    ["abc1", "Password must be at least 8 characters long"],
    ["12345678", "Password must contain at least one letter"],
    ["abcdefgh", "Password must contain at least one number"],
  ])("refuses the password %j", (password, problem) => {
    expect(checkNewPassword(password, password)).toMatchObject({ problems: [problem], isValid: false });
  });

  it("checks the confirmation only once it has text", () => {
    expect(checkNewPassword("abcdefg1", "").isValid).toBe(true);
    expect(checkNewPassword("abcdefg1", "a")).toMatchObject({ mismatch: ["Passwords do not match"], isValid: false });
  });

  it("blocks an empty password without scolding", () => {
    expect(checkNewPassword("", "")).toEqual({ problems: [], mismatch: [], isValid: false });
  });

  it("takes spaces for an empty field", () => {
    expect([areFilledIn("a", " "), areFilledIn("a", "b")]).toEqual([false, true]);
  });

  it("makes demo credentials that the server accepts and the time does not give away", () => {
    const first = demoCredentials(1767225654321, randomHex);
    const second = demoCredentials(1767225654321, randomHex);
    expect(RegisterRequest.safeParse(first).success && isDemoEmail(first.email)).toBe(true);
    expect(first.password).toMatch(/^Demo654321-/);
    expect(first.password).not.toBe(second.password);
    expect(first.email).not.toBe(second.email);
  });
});

describe("the preview panel", () => {
  it("colours confidence", () => {
    expect([0.9, 0.89, 0.7, 0.69].map(confidenceTone)).toEqual(["good", "warn", "warn", "bad"]);
  });

  it.each([
    ["stopped", ["start", "restart"]],
    ["error", ["start", "restart"]],
    ["starting", ["start", "stop", "restart"]],
    ["running", ["stop", "restart"]],
  ] as const)("when %s allows %j", (status, allowed) => {
    expect((["start", "stop", "restart"] as const).filter((action) => isAllowed(action, status))).toEqual(allowed);
  });
});

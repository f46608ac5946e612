const SIGN_IN_PATH = /\b(log[-_]?[io]n|sign[-_]?(in|up)|o?auth|authenticate|authorize|sso|sessions?\/new)\b/i;

export const isSignInPage = (path: string) => SIGN_IN_PATH.test(path.replace(/\?[^#]*/, ""));

import { env } from "cloudflare:workers";

export const sessionObject = (sessionId: string) => env.SESSIONS.getByName(sessionId);
export const accountObject = (userId: string) => env.ACCOUNTS.getByName(userId);
export const appObject = (appId: string) => env.APPS.getByName(appId);

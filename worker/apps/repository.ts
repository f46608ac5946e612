import { gitHubTokenFor } from "../export/github-tokens.ts";
import { callHost } from "../host/client.ts";
import { Head, type HeadOrder } from "../protocol/export.ts";
import { appObject } from "../storage/stubs.ts";

/** Asks the repository for its branch's latest commit, with this user's own token if any, and has the app note it. */
export async function askForHead(appId: string, branch: Omit<HeadOrder, "token">, userId: string) {
  const input: HeadOrder = { ...branch, token: await gitHubTokenFor(userId, branch.url) };
  const head = await callHost({ method: "POST", path: "/head", input }, Head);
  await appObject(appId).noteHead(head);
  return head;
}

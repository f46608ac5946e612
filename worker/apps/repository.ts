import { gitHubTokenFor } from "../export/github-tokens.ts";
import { callHost } from "../host/client.ts";
import { Head, type HeadRequest } from "../protocol/api/export.ts";
import { appObject } from "../storage/stubs.ts";

/** Fetches the branch's latest commit, with this user's token if they have one, and records it in the app. */
export async function askForHead(appId: string, branch: Omit<HeadRequest, "token">, userId: string) {
  const input: HeadRequest = { ...branch, token: await gitHubTokenFor(userId, branch.url) };
  const head = await callHost({ method: "POST", path: "/head", input }, Head);
  await appObject(appId).noteHead(head);
  return head;
}

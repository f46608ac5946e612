import { expect, vi } from "vitest";
import { facetOf } from "../../../worker/storage/stubs.ts";
import { WAIT_TIMEOUT_MS } from "../../support/timeouts.ts";
import { call, newSession, ok, openChat, register } from "./client.ts";
import { changed, dialAsHost } from "./scripted-host.ts";

const ZIP = { "content-type": "application/zip" };

/** A session as its owner sees it, with the test as its host. */
export async function hostedSession(user, id: string, dial = {}) {
  const session = {
    user,
    id,
    host: await dialAsHost(id, dial),
    chat: await openChat(user, id),
    settings: () => ok(user, "GET", `/api/projects/settings/${id}`),
    configure: (change) => ok(user, "PUT", `/api/projects/settings/${id}`, change),
    status: () => ok(user, "GET", `/api/dev-servers/status/${id}`),
    launchSettings: () => ok(session.host, "GET", "/api/host/launch-settings"),
    reply: async () => (await session.chat.next("summary")).data.message,

    /** Returns the turn that the host is given. */
    async ask(content = "Make it blue", more = {}) {
      await ok(user, "POST", `/api/sessions/${id}/messages`, { content, ...more });
      return session.host.nextTurn();
    },

    /** Runs a route that waits for its turn. `work` is the host's part, and returns the outcome. */
    async through(path: string, body, work) {
      const answer = call(user, "POST", path, body);
      const turn = await session.host.nextTurn();
      session.host.endTurn(turn, await work(turn));
      return { turn, ...(await answer) };
    },

    /** With no address, it is a zip. Returns `session`, which is another if this one has work. */
    async import(
      url: string | null,
      { root = null, token = undefined, query = "", name = undefined, during = async (_turn, _session) => {} } = {},
    ) {
      const imported = { source: url ? { kind: "git", url } : { kind: "zip" }, root, name };
      const known = await ok(user, "GET", "/api/sessions");
      const isBlank = await facetOf(id, "chat").isBlank();
      const path = `/api/projects/import/${id}?${query}`;
      const answer = url ? call(user, "POST", path, { git_url: url, token }) : call(user, "POST", path, "zip", ZIP);
      const isNew = (each) => !known.some(({ id }) => id === each.id);
      const added = async () => (await ok(user, "GET", "/api/sessions")).find(isNew).id;
      const target = isBlank ? session : await hostedSession(user, await vi.waitFor(added, WAIT_TIMEOUT_MS));
      const turn = await target.host.nextTurn();
      if (!isBlank) await storeStart(target);
      const outcome = { ...changed(), checkpoint: await target.host.stored(), madeBy: "import", imported };
      target.host.endTurn(turn, (await during(turn, target)) ?? outcome);
      const { status, body } = await answer;
      if (status !== 202) return { status };
      expect(body.session_id).toBe(target.id);
      return { status, turn, reply: await target.reply(), session: target };
    },

    async goBack(verb: "restore" | "undo", version: number, during = async (_turn) => ({})) {
      const path = `/api/sessions/${id}/versions/${version}/${verb}?page_path=/shop`;
      const { turn } = await session.through(path, undefined, async (turn) => ({
        ...changed(),
        madeBy: verb,
        ...(await during(turn)),
      }));
      return { turn, reply: await session.reply() };
    },
  };
  return session;
}

async function storeStart(session) {
  session.host.emit({ type: "base_saved", checkpoint: await session.host.stored("a") });
  await session.host.next("ack");
  return session;
}

/** A new session of the demo, whose starting point is stored. */
export async function startedSession(owner = undefined) {
  const user = owner ?? (await register("demo"));
  return storeStart(await hostedSession(user, await newSession(user)));
}

export type HostedSession = Awaited<ReturnType<typeof hostedSession>>;

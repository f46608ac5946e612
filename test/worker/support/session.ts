import { expect } from "vitest";
import { call, newSession, ok, openChat, register } from "./client.ts";
import { changed, dialAsHost } from "./scripted-host.ts";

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
    launchSettings: (project?) =>
      ok(session.host, "GET", `/api/host/launch-settings${project ? `?project=${project}` : ""}`),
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

    /** With no address, the project counts as a zip. */
    async import(url: string | null, { root = null, token = undefined, during = async (_turn) => {} } = {}) {
      const imported = { source: url ? { kind: "git", url } : { kind: "zip" }, root };
      const body = { git_url: url ?? "git.test/team/any", token };
      const { turn, status } = await session.through(`/api/projects/import/${id}`, body, async (turn) => {
        await during(turn);
        return { ...changed(), checkpoint: await session.host.stored(), madeBy: "import", imported };
      });
      expect(status).toBe(202);
      return { turn, reply: await session.reply() };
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

/** A new session of the demo, whose starting point is stored. */
export async function startedSession(owner = undefined) {
  const user = owner ?? (await register("demo"));
  const session = await hostedSession(user, await newSession(user));
  session.host.emit({ type: "base_saved", checkpoint: await session.host.stored("a") });
  await session.host.next("ack");
  return session;
}

export type HostedSession = Awaited<ReturnType<typeof hostedSession>>;

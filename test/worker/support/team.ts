import { call, ok, register } from "./client.ts";
import { hostedSession, startedSession } from "./session.ts";

export const SHOP = "https://git.test/team/shop.git";

export const tokenOf = ({ url }) => url.split("/").at(-1);

/** An owner's imported session, with its app. */
export async function importedApp({ owner = undefined, url = SHOP } = {}) {
  const session = await startedSession(owner);
  await session.import(url);
  const appId = (await ok(session.user, "GET", `/api/sessions/${session.id}`)).app_id;
  const path = `/api/apps/${appId}`;
  const invite = async (role, by = session.user) => tokenOf(await ok(by, "POST", `${path}/invitations`, { role }));
  return {
    session,
    appId,
    path,
    owner: session.user,
    invite,
    async join(role, user = undefined) {
      const member = user ?? (await register());
      await ok(member, "POST", `/api/invitations/${await invite(role)}/accept`);
      return { ...member, id: (await ok(member, "GET", "/api/auth/me")).id };
    },
    setRole: (member, role) =>
      call(session.user, role ? "PUT" : "DELETE", `${path}/members/${member.id}`, role ? { role } : undefined),

    /** `latest` is what its host finds in the repository, if that has moved on. */
    async newChange(user = session.user, latest = undefined) {
      const change = await hostedSession(user, (await ok(user, "POST", "/api/sessions/", { app_id: appId })).id);
      const open = await change.host.next("open");
      const checkpoint = latest ? await change.host.stored(latest) : open.start.checkpoint;
      change.host.emit({ type: "base_saved", checkpoint });
      await change.host.next("ack");
      return Object.assign(change, { open });
    },
  };
}

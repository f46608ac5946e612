import { env } from "cloudflare:workers";

export const sessionObject = (sessionId: string) => env.SESSIONS.getByName(sessionId);
export const accountObject = (userId: string) => env.ACCOUNTS.getByName(userId);
export const appObject = (appId: string) => env.APPS.getByName(appId);

type SessionStub = ReturnType<typeof sessionObject>;
type FacetName = "app" | "chat" | "exports" | "host" | "review" | "server" | "sites" | "team" | "versions";
export type Facet<Name extends FacetName> = Omit<Awaited<ReturnType<SessionStub[Name]>>, symbol | "dup">;

/**
 * Returns one group of a session object's calls. Each call takes one round trip, and then disposes of the facet's stub,
 * which would otherwise keep the object from hibernating.
 */
export function facetOf<Name extends FacetName>(sessionId: string, name: Name): Facet<Name> {
  const call = async (method: string, args: unknown[]) => {
    const facet: Promise<Disposable> = sessionObject(sessionId)[name]();
    const [stub, answer] = await Promise.allSettled([facet, Reflect.get(facet, method)(...args)]);
    if (stub.status === "fulfilled") stub.value[Symbol.dispose]();
    if (answer.status === "rejected") throw answer.reason;
    return answer.value;
  };
  return new Proxy(Object.create(null), {
    get:
      (_, method: string) =>
      (...args: unknown[]) =>
        call(method, args),
  });
}

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { parseResponse } from "hono/client";
import { Lock } from "lucide-react";
import { errorText } from "../lib/api-error.ts";
import { api } from "../lib/http.ts";
import { gitHubAccountQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

/** Lists the connected account's repositories. The typed address filters those that are loaded. */
export function RepositoryPicker({ address, onPick }: { address: string; onPick(url: string): void }) {
  const login = useQuery(gitHubAccountQuery).data?.login;
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ["repositories", login],
    queryFn: ({ pageParam }) => parseResponse(api.github.repositories.$get({ query: { page: pageParam } })),
    initialPageParam: 1,
    getNextPageParam: ({ has_more }, pages) => (has_more ? pages.length + 1 : undefined),
    enabled: Boolean(login),
    gcTime: 0,
  });
  if (error && !data) return <Notice className="mt-3">{errorText(error, "Your repositories did not load.")}</Notice>;
  if (!data) return null;
  // Duplicates are removed, because a push between two page loads can put a repository on both pages.
  const all = new Map(data.pages.flatMap(({ repositories }) => repositories.map((each) => [each.url, each])));
  const shown = [...all.values()].filter(({ url }) => url.toLowerCase().includes(address.trim().toLowerCase()));
  return (
    <section aria-label="Your repositories" className="mt-3 space-y-1.5">
      <p className="text-xs text-muted">
        Or pick one that {login} can see.
        {data.pages.some((page) => page.some_need_sso) &&
          " Some are hidden until the token is authorised for single sign-on."}
      </p>
      <div className="flex max-h-44 flex-col overflow-y-auto rounded-lg border p-1 empty:hidden">
        {shown.map(({ name, url, private: isPrivate }) => (
          <button
            key={url}
            type="button"
            aria-pressed={url === address}
            className="flex min-h-8 shrink-0 items-center gap-2 rounded-md px-2 text-left text-[13px] -outline-offset-2 hover:bg-sunken aria-pressed:bg-accent-soft"
            onClick={() => onPick(url === address ? "" : url)}
          >
            <span className="truncate">{name}</span>
            {isPrivate && <Lock aria-hidden className="size-3! text-muted" />}
          </button>
        ))}
        {hasNextPage && !all.has(address) && (
          <Button size="sm" variant="ghost" busy={isFetching} onClick={() => void fetchNextPage()}>
            Show more
          </Button>
        )}
      </div>
    </section>
  );
}

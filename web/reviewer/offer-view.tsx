import { useMutation, useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
import type { Side } from "../../worker/protocol/api/sites.ts";
import { errorText } from "../lib/api-error.ts";
import { builtApp, PictureInstead, SideBySide } from "../preview/side-by-side.tsx";
import { Preferences } from "../review/preferences.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { NameField } from "./comment-form.tsx";
import type { ReviewerStores } from "./reviewer-stores.ts";

export function OfferView({
  introduction,
  stores: { api, queries, draft },
}: {
  introduction: string;
  stores: ReviewerStores;
}) {
  const { data: { options = [], preferences = [] } = {}, refetch } = useQuery(queries.offer);
  const prefer = useMutation({
    mutationFn: async (side: Side) => api.prefer({ side, ...draft.signature() }),
    onSuccess: () => refetch(),
  });
  const panes = options.map(({ side, url, has_picture }) => ({
    name: `Version ${side}`,
    header: (
      <>
        <h2 className="mr-auto font-semibold">{side}</h2>
        <Button size="sm" variant="primary" disabled={prefer.isPending} onClick={() => prefer.mutate(side)}>
          I prefer {side}
        </Button>
        <Preferences side={side} preferences={preferences} />
      </>
    ),
    app: url ? builtApp(url) : undefined,
    instead: has_picture ? (
      <PictureInstead src={api.offeredPictureUrl(side)} />
    ) : (
      <EmptyState tone="neutral" icon={<ImageOff />} title="Its picture is not shared" />
    ),
  }));
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-2 p-2 md:p-3">
      <div className="flex flex-wrap items-end justify-between gap-3 px-1">
        <p className="line-clamp-4 min-w-0 flex-1 basis-64 wrap-anywhere whitespace-pre-wrap">
          {introduction || "Try both, then say which you prefer."}
        </p>
        <NameField draft={draft} />
      </div>
      {prefer.error && <Notice>{errorText(prefer.error)}</Notice>}
      <SideBySide panes={panes} />
    </div>
  );
}

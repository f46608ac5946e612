import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { proxy, subscribe } from "valtio/vanilla";
import type { Review } from "../../worker/protocol/api/review.ts";
import { hasCode } from "../lib/api-error.ts";
import { systemClock } from "../lib/clock.ts";
import { queryClient } from "../lib/query-client.ts";
import { ScreenStore } from "../lib/screen-store.ts";
import { PickerStore } from "../picker/picker-store.ts";
import { FrameLink } from "../preview/frame-link.ts";
import { FrameStore } from "../preview/frame-store.ts";
import { PinStore } from "../review/pin-store.ts";
import { ReplayStore } from "../review/replay-store.ts";
import { reviewerApi } from "../review/review-api.ts";
import { DraftStore } from "./draft-store.ts";

const POLL_MS = 3_000;
const STARTING_POLL_MS = 1_000;

/** Only a small state is polled. Its revisions say when the two lists must be fetched again. */
function queriesOf(token: string, api: ReturnType<typeof reviewerApi>) {
  const list = <Item>(name: string, revision: number[], queryFn: () => Promise<Item[]>) =>
    queryOptions({
      queryKey: ["review", token, name, revision],
      queryFn,
      placeholderData: keepPreviousData,
      gcTime: 0,
    });
  return {
    review: queryOptions({
      queryKey: ["review", token],
      // Only the first request starts the app, so that a tab that is left open does not undo the owner's Stop.
      queryFn: ({ queryKey }) => (queryClient.getQueryData(queryKey) ? api.state() : api.start()),
      refetchOnWindowFocus: "always",
      refetchInterval: ({ state: { data, error } }) =>
        !hasCode(error, "not_found") && (data?.status === "starting" ? STARTING_POLL_MS : POLL_MS),
    }),
    changes: ({ version_id, check_revision, texts_revision, shows_pictures }: Review) =>
      list("changes", [version_id, check_revision, texts_revision, Number(shows_pictures)], api.changes),
    offer: queryOptions({ queryKey: ["review", token, "offer"], queryFn: api.offer, refetchInterval: POLL_MS }),
    comments: (revision: number) => list("comments", [revision], api.comments),
  };
}

/** Wires the stores of one review link's page to each other. */
export function createReviewerStores(token: string) {
  const api = reviewerApi(token);
  const queries = queriesOf(token, api);
  const refresh = () => queryClient.invalidateQueries({ queryKey: queries.review.queryKey, exact: true });
  const layout = proxy<{ tab?: string }>({});
  const link = new FrameLink();
  const send = link.send.bind(link);
  const frame = new FrameStore(systemClock, { route: "/", allowForms: true }, () => {}, send);

  const draft = new DraftStore(
    () => frame.pagePath() ?? "/",
    async (comment) => {
      await api.comment(comment);
      pins.choose(null);
      await refresh();
    },
  );
  const picker: PickerStore = new PickerStore({
    send,
    isInUse: () => link.isInUse(),
    selection: () => (draft.state.target ? [draft.state.target.element] : []),
    select(elements, steps) {
      draft.pinTo(elements.at(-1), steps);
      picker.stop();
      layout.tab = "comments";
    },
  });
  const showing = new ReplayStore(frame, send);
  const pins = new PinStore(picker, frame, showing);
  subscribe(draft.state, () => picker.sync());
  link.listen((message) => {
    frame.onBridgeMessage(message);
    picker.onBridgeMessage(message);
    showing.onBridgeMessage(message);
  });

  return { api, queries, refresh, layout, link, frame, screen: new ScreenStore(), draft, picker, pins, showing };
}

export type ReviewerStores = ReturnType<typeof createReviewerStores>;

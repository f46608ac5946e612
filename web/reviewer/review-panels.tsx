import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { useSnapshot } from "valtio";
import type { Review } from "../../worker/protocol/api/review.ts";
import { CommentList } from "../review/comment-list.tsx";
import { DecideButtons, DecisionList } from "../review/decisions.tsx";
import { Fetched } from "../review/fetched.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { ChangeList } from "./change-list.tsx";
import { CommentForm, NameField } from "./comment-form.tsx";
import { ReviewedApp } from "./reviewed-app.tsx";
import type { ReviewerStores } from "./reviewer-stores.ts";

const WIDE = matchMedia("(min-width: 48rem)");

function watchWidth(onChange: () => void) {
  WIDE.addEventListener("change", onChange);
  return () => WIDE.removeEventListener("change", onChange);
}

const SIDE =
  "card col-start-1 row-start-2 flex min-h-0 flex-col overflow-hidden data-[state=inactive]:hidden md:col-start-2";

const Count = ({ of }: { of?: unknown[] }) =>
  of?.length ? <span className="text-xs text-muted tabular-nums">{of.length}</span> : null;

/** Shows the app beside the changes and the comments. On a phone they are three tabs, and the app stays loaded. */
export function ReviewPanels({ review, stores }: { review: Review; stores: ReviewerStores }) {
  const { api, queries, refresh, layout, draft, pins, showing } = stores;
  const isWide = useSyncExternalStore(watchWidth, () => WIDE.matches);
  const [firstTab] = useState(review.introduction ? "changes" : "app");
  const { tab = firstTab } = useSnapshot(layout);
  const nameField = <NameField draft={draft} />;
  const { chosen } = useSnapshot(pins.state);
  const changes = useQuery(queries.changes(review));
  const comments = useQuery(queries.comments(review.comments_revision));
  const all = useMemo(() => comments.data ?? [], [comments.data]);
  const open = useMemo(() => all.filter(({ resolved }) => !resolved), [all]);
  useEffect(() => pins.follow(all), [pins, all]);
  useEffect(() => pins.pin(open), [pins, open]);

  const show = (next: string) => {
    layout.tab = next;
  };
  const showApp = () => isWide || show("app");

  return (
    <Tabs
      value={isWide && tab === "app" ? "changes" : tab}
      onValueChange={show}
      className="grid min-h-0 flex-1 grid-cols-1 grid-rows-[auto_minmax(0,1fr)] gap-x-3 gap-y-2 p-2 md:grid-cols-[minmax(0,1fr)_clamp(20rem,28vw,26rem)] md:p-3"
    >
      <TabList aria-label="Review" className="md:col-start-2">
        {!isWide && <Tab value="app">App</Tab>}
        <Tab value="changes">
          Changes <Count of={changes.data} />
        </Tab>
        <Tab value="comments">
          Comments <Count of={open} />
        </Tab>
      </TabList>
      <TabPanel
        value="app"
        forceMount
        {...(isWide && { role: undefined, "aria-labelledby": undefined })}
        className={clsx(
          "col-start-1 row-start-2 flex min-h-0 flex-col gap-2 md:row-span-2 md:row-start-1",
          "max-md:data-[state=inactive]:invisible",
        )}
      >
        <ReviewedApp review={review} stores={stores} />
      </TabPanel>
      <TabPanel value="changes" className={SIDE}>
        <Fetched query={changes} what="the changes">
          {review.introduction && (
            <section
              aria-label="Introduction"
              className="border-b bg-accent-soft p-4 wrap-anywhere whitespace-pre-wrap"
            >
              {review.introduction}
            </section>
          )}
          <ChangeList
            changes={changes.data ?? []}
            pictureUrl={api.pictureUrl}
            onShow={(view) => {
              pins.choose(null);
              showing.show(view);
              showApp();
            }}
          />
        </Fetched>
        {!!changes.data?.length && (
          <div className="shrink-0 border-t">
            <div className="max-h-28 overflow-y-auto">
              <DecisionList {...review} />
            </div>
            <div className="p-3">
              <DecideButtons
                versionId={review.version_id}
                nameField={nameField}
                decide={async (decision) => api.decide({ ...decision, ...draft.signature() }).then(refresh)}
              />
            </div>
          </div>
        )}
      </TabPanel>
      <TabPanel value="comments" className={SIDE}>
        <Fetched query={comments} what="the comments">
          <CommentList
            comments={all}
            replying={{
              nameField,
              send: async (id, reply) => api.reply(id, { ...reply, ...draft.signature() }).then(refresh),
            }}
            chosenId={chosen?.id}
            whenEmpty="Point at anything in the app and say what you think."
            onShow={(comment) => {
              pins.choose(comment);
              showApp();
            }}
          />
        </Fetched>
        <CommentForm stores={stores} canPick={review.status === "running"} onPick={showApp} />
      </TabPanel>
    </Tabs>
  );
}

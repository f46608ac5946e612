import { useMutation } from "@tanstack/react-query";
import { MessageSquarePlus, PowerOff, TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { useSnapshot } from "valtio";
import { viaTestUser } from "../../worker/protocol/api/preview.ts";
import type { Review } from "../../worker/protocol/api/review.ts";
import { AddressBar } from "../preview/address-bar.tsx";
import { AppFrame } from "../preview/app-frame.tsx";
import { DeviceSwitch } from "../preview/device-switch.tsx";
import { ChosenComment, ReplayMiss } from "../review/chosen-comment.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loading } from "../ui/spinner.tsx";
import type { ReviewerStores } from "./reviewer-stores.ts";

export function ReviewedApp({ review, stores }: { review: Review; stores: ReviewerStores }) {
  const { api, refresh, frame, link, screen, picker, pins, showing } = stores;
  const { status, preview_url: origin, version_id, starts_signed_in } = review;
  const { load } = useSnapshot(frame.state);
  const { picking } = useSnapshot(picker.state);
  const start = useMutation({ mutationFn: api.start, onSettled: refresh });
  const isRunning = status === "running";

  // biome-ignore lint/correctness/useExhaustiveDependencies: not every app reloads itself for a new version
  useEffect(() => {
    if (!isRunning) return;
    frame.reload();
    return () => frame.unload();
  }, [frame, isRunning, version_id]);

  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent) => key === "Escape" && picker.stop();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [picker]);

  const startButton = (
    <Button variant="primary" busy={start.isPending} onClick={() => start.mutate()}>
      Start the app
    </Button>
  );

  return (
    <>
      <section aria-label="App" className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <div className="flex h-12 shrink-0 items-center gap-2 border-b px-2">
          <AddressBar frame={frame} previewUrl={origin} disabled={!isRunning} />
          <span className="contents max-sm:hidden">
            <DeviceSwitch screen={screen} />
          </span>
          <Button
            size="sm"
            variant={picking ? "secondary" : "primary"}
            disabled={!isRunning && !picking}
            onClick={() => (picking ? picker.stop() : picker.start())}
          >
            {!picking && <MessageSquarePlus />}
            {picking ? "Cancel" : "Comment"}
          </Button>
        </div>
        <div className="relative flex min-h-0 flex-1 flex-col">
          {load && (
            <AppFrame
              key={load.version}
              src={starts_signed_in ? viaTestUser(new URL(origin + load.route)) : origin + load.route}
              origin={origin}
              allowForms
              link={link}
              screen={screen}
            />
          )}
          {status === "starting" && <Loading label="Starting the app. This can take a minute…" />}
          {status === "stopped" && (
            <EmptyState tone="neutral" icon={<PowerOff />} title="The app is stopped" actions={startButton} />
          )}
          {status === "error" && (
            <EmptyState tone="warn" icon={<TriangleAlert />} title="The app is not available right now">
              Let the person who shared it know. You can still read the changes and leave comments.
            </EmptyState>
          )}
          {picking && (
            <p
              role="status"
              className="pointer-events-none relative mx-auto mt-auto mb-4 rounded-2xl bg-ink px-3.5 py-1.5 text-[13px] text-surface shadow-lg"
            >
              Click what you want to comment on.
            </p>
          )}
        </div>
      </section>
      <ReplayMiss showing={showing} />
      <ChosenComment pins={pins} />
    </>
  );
}

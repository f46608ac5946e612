import clsx from "clsx";
import { Pause, Play } from "lucide-react";
import { useEffect, useState } from "react";
import { type Region, SCREEN_HEIGHT } from "../../worker/protocol/api/pictures.ts";
import { type ShownTest, testOutcome } from "../../worker/protocol/common/verdict-text.ts";
import { numbered } from "../lib/format.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";

const STEP_MS = 1_600;
const MARGIN = 4;

/** A phone shows about this much of a picture at a size that can be read. */
const CLOSE_UP_WIDTH = 480;

/** Zooms in on a step's element as far as all of it stays in view. */
function closeUpOf(region: Region | undefined, width: number) {
  const { x, y, width: wide, height } = region ?? { x: 0, y: 0, width, height: 0 };
  const zoom = Math.min(width / CLOSE_UP_WIDTH, width / (wide + 4 * MARGIN), SCREEN_HEIGHT / (height + 4 * MARGIN));
  const share = (start: number, room: number) => `${(100 * start) / Math.max(room, 1)}%`;
  return {
    "--zoom": Math.max(1, zoom),
    transformOrigin: `${share(x, width - wide)} ${share(y, SCREEN_HEIGHT - height)}`,
  };
}

interface TestPlayerProps {
  test: ShownTest;
  pictureUrl(pictureId: string): string;
  onClose(): void;
}

/** Plays the pictures that were taken as a test ran. */
export function TestPlayer({ test, pictureUrl, onClose }: TestPlayerProps) {
  const { steps, width } = test;
  const last = steps.length - 1;
  const first = steps.findIndex(({ picture }) => picture);
  const [at, setAt] = useState(first);
  const [wantsToPlay, setWantsToPlay] = useState(() => !matchMedia("(prefers-reduced-motion: reduce)").matches);
  const isPlaying = wantsToPlay && at < last;
  const { text, picture, region } = steps[at] ?? {};
  const next = steps[at + 1]?.picture;

  useEffect(() => {
    const timer = isPlaying ? setTimeout(() => setAt(at + 1), STEP_MS) : undefined;
    return () => clearTimeout(timer);
  }, [at, isPlaying]);

  function toggle() {
    setWantsToPlay(!isPlaying);
    if (at === last) setAt(first);
  }

  return (
    <Dialog wide title={test.title} description={testOutcome(test)} onClose={onClose}>
      <div className="grid gap-4 md:grid-cols-[1fr_16rem]">
        <figure className="min-w-0 space-y-2">
          <div
            className="relative mx-auto overflow-hidden rounded-lg border bg-sunken"
            style={{ aspectRatio: `${width} / ${SCREEN_HEIGHT}`, maxWidth: `${(60 * width) / SCREEN_HEIGHT}vh` }}
          >
            <div
              className="size-full motion-safe:transition-all max-sm:scale-(--zoom)"
              style={closeUpOf(region, width)}
            >
              {picture && <img src={pictureUrl(picture)} alt={`The app at step ${at + 1}`} className="size-full" />}
              {next && <img src={pictureUrl(next)} alt="" hidden />}
              {region && (
                <svg
                  viewBox={`0 0 ${width} ${SCREEN_HEIGHT}`}
                  aria-hidden="true"
                  className="absolute inset-0 size-full!"
                >
                  <rect
                    x={region.x - MARGIN}
                    y={region.y - MARGIN}
                    width={region.width + 2 * MARGIN}
                    height={region.height + 2 * MARGIN}
                    rx={MARGIN}
                    vectorEffect="non-scaling-stroke"
                    className="fill-accent/10 stroke-accent stroke-2"
                  />
                </svg>
              )}
            </div>
          </div>
          <figcaption className="flex items-center gap-2">
            <Button size="sm" onClick={toggle}>
              {isPlaying ? <Pause className="size-3.5" /> : <Play className="size-3.5" />}
              {isPlaying ? "Pause" : at === last ? "Again" : "Play"}
            </Button>
            <span className="min-w-0 wrap-anywhere">{text}</span>
          </figcaption>
        </figure>
        <ol aria-label="Steps of the test" className="max-h-[60vh] min-w-0 overflow-y-auto text-[13px]">
          {numbered(steps).map(({ item: step, number }) => (
            <li key={number}>
              <button
                type="button"
                aria-current={number === at ? "step" : undefined}
                disabled={!step.picture}
                className={clsx(
                  "flex w-full gap-2 rounded-md px-2 py-1.5 text-left wrap-anywhere -outline-offset-2",
                  number === at && "bg-accent-soft text-accent-ink",
                )}
                onClick={() => {
                  setWantsToPlay(false);
                  setAt(number);
                }}
              >
                <span className="shrink-0 tabular-nums">{number + 1}.</span>
                {step.text}
              </button>
            </li>
          ))}
        </ol>
      </div>
    </Dialog>
  );
}

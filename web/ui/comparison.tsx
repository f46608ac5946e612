import { useState } from "react";
import type { Snapshot } from "valtio";
import { openingSplit, type PagePictures, type Region } from "../../worker/protocol/api/pictures.ts";
import { overlaps, wholeOf } from "./picture-crop.ts";

export interface ComparisonProps {
  page: Snapshot<PagePictures>;
  /** This part of both pictures is shown. */
  crop: Region;
  urlOf(pictureId: string): string;
}

const percent = (part: number, whole: number) => `${(100 * part) / whole}%`;

const placed = (box: Region, crop: Region) => ({
  left: percent(box.x - crop.x, crop.width),
  top: percent(box.y - crop.y, crop.height),
  width: percent(box.width, crop.width),
  height: percent(box.height, crop.height),
});

const TAG = "pointer-events-none absolute bottom-1.5 rounded bg-black/75 px-1.5 py-0.5 text-[11px] text-white";

/** Shows the page before a change on the left of a slider and after it on the right, with the changes outlined. */
export function Comparison({ page, crop, urlOf }: ComparisonProps) {
  const { path, before, after } = page;
  const { width, height } = crop;
  const regions = page.regions.filter((region) => overlaps(region, crop));
  const [split, setSplit] = useState(() =>
    openingSplit({ width, regions: regions.map((region) => ({ ...region, x: region.x - crop.x })) }),
  );
  const picture = (id: string, when: string) => (
    <img
      src={urlOf(id)}
      alt={`${path} ${when} the change`}
      loading="lazy"
      className="absolute max-w-none"
      style={placed(wholeOf(page), crop)}
    />
  );
  return (
    <div
      className="relative mx-auto w-full overflow-hidden rounded-lg border bg-white has-focus-visible:outline-2 has-focus-visible:outline-accent-ink"
      style={{ aspectRatio: `${width} / ${height}`, maxWidth: `min(${width}px, ${(70 * width) / height}vh)` }}
    >
      {picture(after, "after")}
      {before && (
        <div className="absolute inset-0" style={{ clipPath: `inset(0 ${100 - split}% 0 0)` }}>
          {picture(before, "before")}
        </div>
      )}
      {regions.map((region) => (
        <span
          key={`${region.x} ${region.y}`}
          data-changed-region
          className="pointer-events-none absolute rounded-xs outline-2 outline-offset-1 outline-[#e11d8f]"
          style={placed(region, crop)}
        />
      ))}
      <span className={`${TAG} right-1.5`}>After</span>
      {before && (
        <>
          <span className={`${TAG} left-1.5`}>Before</span>
          <span className="pointer-events-none absolute inset-y-0 w-0.5 bg-accent" style={{ left: `${split}%` }}>
            <span className="absolute top-1/2 left-1/2 size-4 -translate-1/2 rounded-full border-2 border-white bg-accent shadow" />
          </span>
          <input
            type="range"
            aria-label={`Compare ${path} before and after`}
            value={split}
            className="absolute inset-0 size-full cursor-ew-resize touch-pan-y opacity-0"
            onChange={({ target }) => setSplit(target.valueAsNumber)}
          />
        </>
      )}
    </div>
  );
}

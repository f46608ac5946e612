import clsx from "clsx";
import { Maximize2 } from "lucide-react";
import { useState } from "react";
import type { Snapshot } from "valtio";
import { type PagePictures, pageLabel, showsChange } from "../../worker/protocol/api/pictures.ts";
import { countOf } from "../lib/format.ts";
import { IconButton } from "./button.tsx";
import { Comparison, type ComparisonProps } from "./comparison.tsx";
import { Dialog } from "./dialog.tsx";
import { cropOf, overlaps, wholeOf } from "./picture-crop.ts";

interface ChangePicturesProps extends Pick<ComparisonProps, "urlOf"> {
  /** The page where the change shows comes first, then the others that changed. */
  pages: Snapshot<PagePictures[]>;
}

const caption = ({ before }: Snapshot<PagePictures>) =>
  before ? undefined : "There is no picture of this page from before the change.";

export function ChangePictures({ pages: all, urlOf }: ChangePicturesProps) {
  const pages = all.filter(showsChange);
  const [chosenId, setChosenId] = useState<string>();
  const [isLarge, setIsLarge] = useState(false);
  // A later check may replace the pictures, the chosen one included.
  const shown = pages.find(({ after }) => after === chosenId) ?? pages[0];
  if (!shown) return null;
  const crop = cropOf(shown);
  const unseen = shown.regions.filter((region) => !overlaps(region, crop)).length;

  const choices = (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-1 text-xs text-muted">
      {pages.map((page, index) => (
        <span key={page.after} className="contents">
          {index === 1 && <span className="pl-1">Also changed:</span>}
          <button
            type="button"
            aria-pressed={page === shown}
            className={clsx(
              "max-w-full truncate rounded-md border px-1.5 py-1",
              "aria-pressed:border-accent-ink aria-pressed:bg-accent-soft aria-pressed:text-accent-ink",
            )}
            onClick={() => setChosenId(page.after)}
          >
            {pageLabel(page.path)}
          </button>
        </span>
      ))}
    </div>
  );

  return (
    <figure aria-label="Before and after" className="space-y-1">
      <Comparison key={shown.after} page={shown} crop={crop} urlOf={urlOf} />
      <div className="flex items-start">
        {choices}
        <IconButton icon={Maximize2} label="Enlarge pictures" className="*:size-3.5" onClick={() => setIsLarge(true)} />
      </div>
      <figcaption className="text-xs text-muted empty:hidden">
        {caption(shown) ?? (unseen > 0 && `Enlarge to see ${countOf(unseen, "more change")}.`)}
      </figcaption>
      {isLarge && (
        <Dialog
          wide
          title="Before and after"
          description={caption(shown) ?? "Drag across the picture. What changed is outlined."}
          onClose={() => setIsLarge(false)}
        >
          <div className="space-y-3">
            <Comparison key={shown.after} page={shown} crop={wholeOf(shown)} urlOf={urlOf} />
            {choices}
          </div>
        </Dialog>
      )}
    </figure>
  );
}

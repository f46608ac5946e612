import clsx from "clsx";
import { memo, useId } from "react";
import { Building } from "./Building.tsx";
import { Interior } from "./Interior.tsx";
import { Landscape } from "./Landscape.tsx";
import { createPaint } from "./paint.ts";
import { Gradients, Sky } from "./Sky.tsx";
import type { Scene, View } from "./scene.ts";

type PictureProps = { scene: Scene; view?: View; className?: string };

/** Fills its parent and crops like a photo. Memoised, since a search re-renders every card on each key press. */
export const Picture = memo(function Picture({ scene, view = "outside", className }: PictureProps) {
  const paint = createPaint(scene, useId());
  const isMirrored = paint.seed % 2 === 1;

  return (
    <svg
      viewBox="0 0 400 400"
      preserveAspectRatio="xMidYMid slice"
      aria-hidden="true"
      className={clsx("size-full", className)}
    >
      <Gradients paint={paint} />
      <g transform={isMirrored ? "matrix(-1 0 0 1 400 0)" : undefined}>
        {view === "outside" ? (
          <>
            <Sky paint={paint} />
            <Landscape paint={paint}>
              <Building paint={paint} />
            </Landscape>
          </>
        ) : (
          <Interior paint={paint} room={view} />
        )}
      </g>
    </svg>
  );
});

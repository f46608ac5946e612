import clsx from "clsx";
import { Search, Star } from "lucide-react";

const HOMES = [
  { sky: "from-orange-200 to-rose-300", far: "bg-rose-400", near: "bg-rose-700", house: "left-[22%]", badge: true },
  { sky: "from-sky-300 to-cyan-100", far: "bg-teal-400", near: "bg-teal-700", house: "left-[55%]", badge: false },
  {
    sky: "from-indigo-400 to-violet-200",
    far: "bg-indigo-500",
    near: "bg-indigo-800",
    house: "left-[38%]",
    badge: true,
  },
  {
    sky: "from-amber-100 to-orange-200",
    far: "bg-amber-400",
    near: "bg-orange-600",
    house: "left-[58%]",
    badge: false,
  },
  {
    sky: "from-emerald-100 to-lime-100",
    far: "bg-emerald-400",
    near: "bg-emerald-700",
    house: "left-[26%]",
    badge: false,
  },
  { sky: "from-slate-300 to-blue-100", far: "bg-slate-400", near: "bg-slate-600", house: "left-[48%]", badge: false },
];

const JUST_CHANGED = "outline-2 outline-offset-2 outline-accent";

export function SketchedApp() {
  return (
    <div className="p-4 sm:p-6">
      <div className="flex items-center justify-between gap-4">
        <span className="flex items-center gap-2">
          <span className="size-5 rounded-full rounded-bl-none bg-rose-500" />
          <span className="h-2.5 w-14 rounded-full bg-line-strong" />
        </span>
        <span className="flex w-64 items-center gap-3 rounded-full border p-1.5 pl-4 shadow-xs max-sm:hidden">
          <span className="h-2 flex-1 rounded-full bg-line" />
          <span className="h-2 flex-1 rounded-full bg-line" />
          <span className="grid size-6 place-items-center rounded-full bg-rose-500 text-white">
            <Search className="size-3" />
          </span>
        </span>
        <span className={clsx("shrink-0 rounded-full px-2.5 py-1 text-xs font-medium", JUST_CHANGED)}>
          Start hosting
        </span>
      </div>
      <div className="mt-5 grid grid-cols-2 gap-4 sm:grid-cols-3 sm:gap-5">
        {HOMES.map(({ sky, far, near, house, badge }) => (
          <div key={sky} className="max-sm:nth-[n+3]:hidden">
            <div className={clsx("relative aspect-8/5 overflow-hidden rounded-xl bg-linear-to-b", sky)}>
              <span className="absolute top-[16%] right-[16%] aspect-square w-[13%] rounded-full bg-white/80" />
              <span className={clsx("absolute top-[52%] -right-1/4 size-full rounded-[50%]", far)} />
              <span className={clsx("absolute top-[74%] -left-1/3 h-full w-3/2 rounded-[50%]", near)} />
              <span
                className={clsx(
                  "absolute bottom-[16%] h-[34%] w-1/5 bg-white [clip-path:polygon(50%_0,100%_45%,90%_45%,90%_100%,62%_100%,62%_64%,38%_64%,38%_100%,10%_100%,10%_45%,0_45%)]",
                  house,
                )}
              />
              {badge && (
                <span
                  className={clsx(
                    "absolute top-2.5 left-2.5 flex items-center gap-1 rounded-full bg-white px-2 py-0.5 text-[11px] font-medium text-zinc-900",
                    JUST_CHANGED,
                  )}
                >
                  <Star className="size-3 fill-current" />
                  Top rated
                </span>
              )}
            </div>
            <div className="mt-3 h-2 w-3/5 rounded-full bg-line-strong" />
            <div className="mt-2 h-2 w-2/5 rounded-full bg-line" />
          </div>
        ))}
      </div>
    </div>
  );
}

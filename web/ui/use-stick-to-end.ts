import { useEffect, useRef } from "react";

const NEAR_END_PX = 48;

/** Keeps a growing list scrolled to its end unless the reader has scrolled up. A new `anchor` brings them back. */
export function useStickToEnd(anchor: string | undefined) {
  const scroller = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild || anchor === undefined) return;
    let following = true;
    let lastTop = element.scrollTop;

    const onScroll = () => {
      const nearEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      // Content that grows also leaves the end behind; only moving up means that the reader wants to.
      if (nearEnd || element.scrollTop < lastTop) following = nearEnd;
      lastTop = element.scrollTop;
    };
    const resizes = new ResizeObserver(() => {
      if (following) element.scrollTop = element.scrollHeight;
    });
    resizes.observe(element);
    resizes.observe(element.firstElementChild);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      resizes.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [anchor]);

  return scroller;
}

import { useEffect, useRef } from "react";

const NEAR_END_PX = 48;

/** Keeps a growing list scrolled to its end unless the reader has scrolled up. A new `anchor` scrolls down again. */
export function useStickToEnd(anchor: string | undefined) {
  const scroller = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild || anchor === undefined) return;
    let following = true;
    let lastTop = element.scrollTop;

    const onScroll = () => {
      const nearEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      // Growing content also moves the end away, so only scrolling up counts as the reader leaving it.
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

import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Pointed {
  text: string;
  x: number;
  y: number;
  byTouch: boolean;
}

const MARGIN = 4;
/** A finger that moves further than this is panning. */
const TAP_PX = 10;

/** Below the pointer, or above it where there is no room, and always within the window. */
function Tip({ text, x, y }: Pointed) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = y + 16 + offsetHeight + MARGIN <= clientHeight;
    style.left = `${Math.max(MARGIN, Math.min(x + 12, clientWidth - offsetWidth - MARGIN))}px`;
    style.top = `${Math.max(MARGIN, fitsBelow ? y + 16 : y - 16 - offsetHeight)}px`;
  });
  return (
    <div ref={box} class="tip" role="tooltip">
      {text}
    </div>
  );
}

/** Shows the `data-tip` of what a mouse is over or a finger taps, within the element that gets `handlers`. */
export function useTip() {
  const [pointed, setPointed] = useState<Pointed>();
  const downAt = useRef({ x: 0, y: 0 });
  const hide = (): void => setPointed(undefined);
  useLayoutEffect(() => {
    if (!pointed) return;
    // A finger never leaves, so anything else that happens ends its tooltip.
    const endings = ["pointerdown", "keydown", "resize", "wheel", ...(pointed.byTouch ? ["scroll"] : [])];
    const listening = new AbortController();
    for (const name of endings)
      addEventListener(name, hide, { capture: true, passive: true, signal: listening.signal });
    return () => listening.abort();
  }, [pointed?.byTouch]);

  const show = ({ target, clientX: x, clientY: y, pointerType }: PointerEvent): void => {
    const text = target instanceof Element && target.closest("[data-tip]")?.getAttribute("data-tip");
    setPointed(text ? { text, x, y, byTouch: pointerType === "touch" } : undefined);
  };
  const handlers = {
    onPointerMove(event: PointerEvent): void {
      if (event.buttons === 0) show(event);
    },
    onPointerDown({ clientX: x, clientY: y }: PointerEvent): void {
      downAt.current = { x, y };
    },
    onPointerUp(event: PointerEvent): void {
      if (Math.hypot(event.clientX - downAt.current.x, event.clientY - downAt.current.y) < TAP_PX) show(event);
    },
    onPointerLeave({ pointerType }: PointerEvent): void {
      if (pointerType !== "touch") hide();
    },
  };
  return { handlers, tip: pointed && <Tip {...pointed} /> };
}

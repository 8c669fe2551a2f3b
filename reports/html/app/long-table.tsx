import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useWidth } from "./use-width.js";

interface Props {
  class: string;
  label: string;
  children: ComponentChildren;
}

/** A table whose headings stay in view as the page scrolls. One that is too wide scrolls sideways in its frame. */
export function LongTable({ class: name, label, children }: Props) {
  const [frame, table] = [useRef<HTMLElement>(null), useRef<HTMLTableElement>(null)];
  const isTooWide = useWidth(table, 0) > useWidth(frame, 0);
  // Headings stick to the nearest frame that scrolls, so there they must be told where the window's top is.
  useLayoutEffect(() => {
    const follow = (): void => {
      const hidden = isTooWide ? -(frame.current?.getBoundingClientRect().top ?? 0) : 0;
      table.current?.tHead?.style.setProperty("top", `${Math.max(0, hidden)}px`);
    };
    follow();
    addEventListener("scroll", follow, { passive: true });
    return () => removeEventListener("scroll", follow);
  }, [isTooWide]);
  return (
    <section
      ref={frame}
      class={isTooWide ? "long scrolls" : "long"}
      aria-label={label}
      tabIndex={isTooWide ? 0 : undefined}
    >
      <table ref={table} class={name}>
        {children}
      </table>
    </section>
  );
}

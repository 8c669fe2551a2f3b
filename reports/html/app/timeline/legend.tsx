import type { JSX } from "preact";
import { textWidth } from "../../../timeline/labels.js";
import type { BarKind, MomentKind, Timeline } from "../../../timeline/model.js";
import { BarShape, Glyph } from "./shapes.js";

const BARS: [BarKind, string][] = [
  ["inside", "in the critical section"],
  ["wait", "asking for the lock"],
  ["lease", "lease on a server"],
  ["key", "other key"],
  ["pause", "paused"],
  ["fault", "lasting fault"],
  ["rest", "holds that are not drawn"],
];
const MOMENTS: [MomentKind, string][] = [
  ["strike", "fault"],
  ["loss", "lease gone"],
  ["read", "stock read"],
  ["write", "stock written"],
  ["unreleased", "acquired, with no release in the log"],
];
const LINE_HEIGHT = 20;

/** The key to what this timeline has. It lies inside the picture, so that a saved one explains itself. */
export function legendOf({ lanes, overlaps, messages }: Timeline, chart: string, width: number) {
  const entries: [string, JSX.Element][] = [];
  const swatch = (kind: BarKind | "overlap") => (
    <BarShape kind={kind} x={0} y={-6} width={18} height={12} chart={chart} />
  );
  if (overlaps.length > 0) entries.push(["overlap", swatch("overlap")]);
  for (const [kind, words] of BARS)
    if (lanes.some(({ bars }) => bars.some((bar) => bar.kind === kind))) entries.push([words, swatch(kind)]);
  for (const [kind, words] of MOMENTS)
    if (lanes.some(({ moments }) => moments.some((moment) => moment.kind === kind)))
      entries.push([words, <Glyph key={kind} kind={kind} x={12} y={0} />]);
  if (messages.some(({ changed }) => changed))
    entries.push(["command", <path key="changed" class="message changed" d="M12,-7v14m-3,-5l3,5l3,-5" />]);
  if (messages.some(({ changed }) => !changed))
    entries.push(["no effect", <path key="idle" class="message idle" d="M12,-7v14" />]);

  let x = 8;
  let y = LINE_HEIGHT;
  const items = entries.map(([words, shape]) => {
    const needed = 46 + textWidth(words) * 0.87;
    if (x + needed > width) [x, y] = [8, y + LINE_HEIGHT];
    x += needed;
    return (
      <g key={words} transform={`translate(${x - needed},${y})`}>
        {shape}
        <text class="quiet" x="23" y="4">
          {words}
        </text>
      </g>
    );
  });
  return { items, height: y + 14 };
}

import type { BarKind, MomentKind } from "../../../timeline/model.js";
import { BAR_HEIGHT } from "./layout.js";

/** Each kind has a shape or a texture of its own, so that none is told by its colour alone. */
const GLYPHS: Record<MomentKind, string> = {
  read: "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0",
  write: "M-4,-4h8v8h-8z",
  refused: "M-4,-4h8v8h-8zM-4,4L4,-4",
  warned: "M0,-5L5,4H-5z",
  loss: "M-4,-4L4,4M-4,4L4,-4",
  unreleased: "M0,-6L7,0L0,6z",
  strike: "M2,-8L-5,1H-1L-2,8L5,-2H1z",
};

export const Glyph = ({ kind, x, y }: { kind: MomentKind; x: number; y: number }) => (
  <path class={`glyph ${kind}`} d={GLYPHS[kind]} transform={`translate(${x},${y})`} />
);

interface BarProps {
  kind: BarKind | "overlap";
  x: number;
  y: number;
  width: number;
  height?: number;
  /** The chart's id, which its textures go by. */
  chart: string;
}

export function BarShape({ kind, x, y, width, height = BAR_HEIGHT, chart }: BarProps) {
  const box = { x, y, width, height, rx: kind === "lease" ? height / 2 : 2 };
  if (kind === "wait")
    return (
      <>
        <rect class="target" {...box} />
        <path class="wait" d={`M${x},${y + height - 7}v6m0,-3h${width}`} />
      </>
    );
  const texture = kind === "overlap" ? "overlap" : kind === "pause" || kind === "fault" ? "fault" : undefined;
  return (
    <>
      <rect class={`bar ${kind}`} {...box} />
      {texture && <rect {...box} fill={`url(#${chart}-${texture})`} />}
    </>
  );
}

export const Textures = ({ chart }: { chart: string }) => (
  <>
    {Object.entries({ overlap: 45, fault: -45 }).map(([name, angle]) => (
      <pattern
        key={name}
        id={`${chart}-${name}`}
        width="7"
        height="7"
        patternUnits="userSpaceOnUse"
        patternTransform={`rotate(${angle})`}
      >
        <path class={`hatch ${name}`} d="M1,0v7" />
      </pattern>
    ))}
  </>
);

import { dateAndTime, type WallClock } from "../../../lab/model/excerpt.js";
import type { Finding } from "../../../lab/model/finding.js";
import { storySources } from "../../code.js";
import { atWords } from "../../timeline/labels.js";
import { timeOf } from "../../timeline/opening.js";
import { CallSite } from "./code.js";

interface Props {
  finding: Finding;
  clock?: WallClock | undefined;
  /** Told the time of the line under the pointer. */
  onPoint?: (time: number | undefined) => void;
}

/** In a story shorter than this, whole ms would not match the picture. */
const BRIEF_MS = 100;

export function Story({ finding, clock, onPoint }: Props) {
  const { story } = finding;
  const sources = storySources(finding);
  const isBrief = (story.at(-1)?.timeMs ?? 0) - (story[0]?.timeMs ?? 0) < BRIEF_MS;
  return (
    <ol class="story" onPointerLeave={() => onPoint?.(undefined)}>
      {story.map((line, index) => (
        <li key={index} class={line.violation && "broken"} onPointerEnter={() => onPoint?.(timeOf(line))}>
          <span class="number">{index + 1}</span>
          <span class="when">{atWords(isBrief ? timeOf(line) : line.timeMs)}</span>
          <span>
            {line.client && <b>{line.client} </b>}
            {line.text} {line.source && <CallSite source={line.source} short={sources[index]} />}
            {clock && <span class="clock">{dateAndTime(clock, timeOf(line)).join(" ")}</span>}
          </span>
        </li>
      ))}
    </ol>
  );
}

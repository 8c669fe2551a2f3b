import type { StoryLine } from "../../../../lab/model/finding.js";
import { shortened } from "../../../../lab/model/words.js";
import { type Badge, badgesOf } from "../../../timeline/badges.js";
import { type Scale, visible } from "./lane.js";
import { HEAD_HEIGHT } from "./layout.js";

const MAX_LINES_IN_A_TIP = 5;

function tipOf({ steps }: Badge): string {
  const lines = steps.map(({ number, line: { client = "", text } }) => shortened(`${number}. ${client} ${text}`, 160));
  const more = lines.length - MAX_LINES_IN_A_TIP;
  return [...lines.slice(0, MAX_LINES_IN_A_TIP), ...(more > 0 ? [`and ${more} more`] : [])].join("\n");
}

/** The story's numbers, each with a stem down to its moment. */
export const Steps = ({ story, x }: { story: readonly StoryLine[]; x: Scale }) => (
  <>
    {badgesOf(story, (time) => visible(x, time, time)?.x).map((badge) => {
      const { steps, label, left, right } = badge;
      return (
        <g
          key={label}
          class={steps.some(({ line }) => line.violation) ? "step broken" : "step"}
          data-tip={tipOf(badge)}
        >
          {steps.map((step) => (
            <path key={step.number} class="stem" d={`M${step.x},${HEAD_HEIGHT - 6}v9`} />
          ))}
          <rect x={left} y={HEAD_HEIGHT - 23} width={right - left} height="18" rx="9" />
          <text x={(left + right) / 2} y={HEAD_HEIGHT - 10} text-anchor="middle">
            {label}
          </text>
        </g>
      );
    })}
  </>
);

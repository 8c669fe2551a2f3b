import type { StoryLine } from "../../lab/model/finding.js";
import { textWidth } from "./labels.js";
import { timeOf } from "./opening.js";

/** The number of one line of a story, or of several that are too close to tell apart. It reaches over all their moments. */
export interface Badge {
  steps: { number: number; line: StoryLine; x: number }[];
  label: string;
  left: number;
  right: number;
}

function badgeOver(steps: Badge["steps"]): Badge {
  const [numbers, places] = [steps.map(({ number }) => number), steps.map(({ x }) => x)];
  const label = steps.length > 1 ? `${numbers[0]}–${numbers.at(-1)}` : `${numbers[0]}`;
  const [from, to] = [Math.min(...places), Math.max(...places)];
  const width = Math.max(to - from + 18, textWidth(label) + 9);
  return { steps, label, left: (from + to - width) / 2, right: (from + to + width) / 2 };
}

/** `placeOf` gives a time's place in px, or nothing where it is out of view. */
export function badgesOf(story: readonly StoryLine[], placeOf: (time: number) => number | undefined): Badge[] {
  const badges: Badge[] = [];
  for (const [index, line] of story.entries()) {
    const x = placeOf(timeOf(line));
    if (x === undefined) continue;
    let badge = badgeOver([{ number: index + 1, line, x }]);
    while ((badges.at(-1)?.right ?? -Infinity) >= badge.left)
      badge = badgeOver([...(badges.pop()?.steps ?? []), ...badge.steps]);
    badges.push(badge);
  }
  return badges;
}

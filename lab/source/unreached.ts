import type { LineRange } from "../model/source.js";
import { groupsOf } from "../trial/spans.js";
import type { CodeMap } from "./code-map.js";
import type { Probe } from "./probes.js";
import { pathOf } from "./sites.js";
import type { Position } from "./stack.js";

const compare = (first: Position, second: Position): number => first[0] - second[0] || first[1] - second[1];

/** The lines of which nothing has run, in the files that have sent commands. A range goes on across blank lines and comments. */
export function unreachedIn(map: CodeMap): LineRange[] {
  const missed = (map.probed?.probes ?? [])
    .filter((_, index) => !map.reached.has(index))
    .sort((first, second) => compare(first.from, second.from));
  // Both are in the bundle's order.
  let next = 0;
  const pieces = map.piecesOf(map.senders).map((piece) => {
    while (next < missed.length && compare((missed[next] as Probe).to, piece.at) < 0) next++;
    return { ...piece, isMissed: next < missed.length && compare((missed[next] as Probe).from, piece.at) <= 0 };
  });
  return groupsOf(pieces, ({ file }) => file)
    .flatMap((ofFile) => {
      const lines = groupsOf(ofFile, ({ line }) => line).sort(([first], [second]) => first.line - second.line);
      const ranges: LineRange[] = [];
      let open: LineRange | undefined;
      for (const onLine of lines) {
        const [{ file, line }] = onLine;
        if (!onLine.every(({ isMissed }) => isMissed)) open = undefined;
        else if (open) open.to = line;
        else {
          open = { file: pathOf(file), from: line, to: line };
          ranges.push(open);
        }
      }
      return ranges;
    })
    .sort((first, second) => first.file.localeCompare(second.file) || first.from - second.from);
}

import { expect, it } from "vitest";
import { boundariesOf } from "../../../../lab/workload/mutex/plans/fault-grid.js";

it.each([
  [6, 5, [1, 6]],
  [9, 8, [4, 9]],
  [9, 2, [2, 7]],
])(
  "of %i commands to acquire, of which number %i grants, tries those in %j",
  (acquireCommands, grantingCommand, range) => {
    const { acquiring } = boundariesOf({ acquireCommands, grantingCommand, workCommands: 0, releaseCommands: 1 });
    expect([acquiring[0].nth, acquiring.at(-1).nth]).toEqual(range);
  },
);

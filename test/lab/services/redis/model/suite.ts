import fc from "fast-check";
import { beforeAll, chai, expect } from "vitest";
import { LASTING_ERRORS, type LastingError } from "../../../../../lab/model/fault-kinds.js";
import { expectSameReplies } from "./comparison.js";
import { START } from "./model.js";
import { type Oracle, startOracle } from "./oracle.js";
import type { Step } from "./steps.js";

// A longer search: CONFORMANCE_SEED=7 CONFORMANCE_SCALE=20 npx vitest run conformance --testTimeout 0
const seed = Number(process.env.CONFORMANCE_SEED ?? 1);
const scale = Number(process.env.CONFORMANCE_SCALE ?? 1);

// A failed property shows only the message, which would hide where two long replies differ.
chai.config.truncateThreshold = 0;

/** A clock jump, a state to enter, or a client and its command. */
type Line = number | LastingError | `${number}: ${string}`;

function stepOf(line: Line): Step {
  if (typeof line === "number") return { jumpMs: line };
  const state = LASTING_ERRORS.find((error) => error === line);
  return state ? { state } : { client: Number(line[0]), args: line.slice(3).split(" ") };
}

/** Gives a suite its own real server. */
export function useOracle(kind: Oracle["kind"]) {
  let oracle: Oracle;
  beforeAll(async () => {
    oracle = await startOracle(START, kind);
    return () => oracle.stop();
  });
  return {
    oracle: () => oracle,
    async expectSameStory(...story: Line[]): Promise<void> {
      expect((await expectSameReplies(oracle, story.map(stepOf))).lacked).toEqual([]);
    },
    async expectSameAnswers(sequences: fc.Arbitrary<Step[]>, runs: number): Promise<void> {
      const numRuns = runs * scale;
      let cutShort = 0;
      const property = fc.asyncProperty(sequences, async (steps) => {
        if ((await expectSameReplies(oracle, steps)).lacked.length > 0) cutShort++;
      });
      await fc.assert(property, { seed, numRuns, includeErrorInReport: true });
      expect(cutShort, "sequences that ended at a lack").toBeLessThan(numRuns / 3);
    },
  };
}

import { expect, it } from "vitest";
import { sideBySide } from "../../../lab/search/pacing.js";

it("takes real jobs as room is made, and gives each result without waiting for an earlier job", async () => {
  const runner = { engine: "real", parallelism: 1 };
  let endFirst: () => void;
  const jobs = [
    () =>
      new Promise((resolve) => {
        endFirst = () => resolve("slow");
        setImmediate(() => runner.parallelism++);
      }),
    async () => "quick",
  ];
  const results = [];
  for await (const result of sideBySide(jobs, [runner])) {
    results.push(result);
    endFirst();
  }
  expect(results).toEqual(["quick", "slow"]);
});

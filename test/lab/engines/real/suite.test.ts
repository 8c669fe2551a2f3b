import { expect, it } from "vitest";
import { expectCallSites } from "../../../support/call-sites.js";
import { locklab, surprises } from "../../../support/cli.js";
import { describeReal } from "./harness.js";

describeReal("the suite on real servers", () => {
  it("gives every cell its expected outcome", { timeout: 480_000 }, async () => {
    const { exitCode, report } = await locklab(["run", "--engine", "real", "--json"]);
    expect(surprises(report)).toEqual([]);
    expectCallSites(report);
    expect(exitCode).toBe(0);
  });

  it("--confirm replays simulated findings", async () => {
    const { report } = await locklab(["run", "wrong-release", "--lock", "naive-del", "--confirm", "--json"]);
    expect(report.results[0].findings).toContainEqual(
      expect.objectContaining({ check: "foreign-release", blame: "bug", confirmed: true }),
    );
  });
});

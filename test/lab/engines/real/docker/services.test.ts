import { resolve } from "node:path";
import { expect, it } from "vitest";
import { locklab } from "../../../../support/cli.js";
import { describeWithDocker } from "../../../../support/docker.js";

describeWithDocker("the other services in containers", () => {
  it("an ended session breaks each lock, only a token or a sequencer saves the stock, and a member can be cut off", async () => {
    const run = (...args) => locklab(["run", ...args, "--engine", "docker", "--workers", "3", "--json"]);
    // Side by side, since each mostly waits.
    const [{ report, exitCode }, cutOff] = await Promise.all([
      run("session-expiry"),
      run("member-cut-off", "--lock", resolve("test/lab/services/zookeeper/locks/believes-follower.ts")),
    ]);
    const checks = report.results.map(({ lock, findings }) => [lock, findings.map(({ check }) => check).join()]);
    expect(Object.fromEntries(checks)).toEqual({
      etcd: "overlap",
      zookeeper: "overlap",
      consul: "overlap",
      sequencer: "overlap",
      "postgres-advisory": "overlap,lost-update",
      "postgres-row": "overlap",
    });
    expect(exitCode).toBe(0);
    expect(cutOff.report.results).toMatchObject([
      { findings: [{ check: "overlap", blame: "bug", cause: "silent-loss" }] },
    ]);
  });
});

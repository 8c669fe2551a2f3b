import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { failureReporter } from "./test/support/failure-reporter.js";

/** One for each run of vitest, since `npm test` has several at once. */
const FAILURES_FOLDER = resolve("test-failures", String(process.pid));

/** Between them they cover every deployment and fault, so they run on both kinds of real engine. */
const ON_DOCKER_TOO = ["client-faults", "server-faults", "deployments", "outages", "tap"];

/** Each runs many trials at once on real servers. Two side by side would starve each other. */
const SUITES = [
  "test/lab/engines/real/suite.test.ts",
  "test/lab/services/*/trials.test.ts",
  "test/lab/engines/real/clients/exec/examples.test.ts",
  "test/whole/docs/real-samples.test.ts",
];

/** These too run in real time, and mostly wait. `npm test` runs them beside the suites, and the rest at a lower priority. */
const IN_REAL_TIME = [
  "test/lab/engines/real/*.test.ts",
  "test/lab/engines/real/clients/exec/{trials,many-clients,commands}.test.ts",
  "test/lab/services/sessions/slow-server.test.ts",
  "test/lab/services/zookeeper/clearing.test.ts",
  "test/lab/cli/{lock-files,soak,full-disk,round-trip,server}.test.ts",
  "test/whole/libraries/confirmed.test.ts",
  "test/reports/page-real.test.ts",
];

/**
 * Browsers first: they drop their requests when a container changes the network. Then the slowest files, which a fresh
 * clone's vitest would leave to the end for being short.
 */
const FIRST = [/\/page[^/]*$/, /\/real\/suite\./, /\/zookeeper\/trials\./, /\/test\/whole\//];

function rankOf({ moduleId }: TestSpecification): number {
  const rank = FIRST.findIndex((pattern) => pattern.test(moduleId));
  return rank === -1 ? FIRST.length : rank;
}

class Sequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((first, second) => rankOf(first) - rankOf(second));
  }
}

const ON_REAL = { TESTED_ENGINE: process.env.TESTED_ENGINE ?? "real" };

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 60_000,
    sequence: { sequencer: Sequencer },
    reporters: ["default", failureReporter(FAILURES_FOLDER)],
    setupFiles: ["test/support/keep-failures.ts"],
    // The locks that tests break must not annotate a pull request. The files that run side by side fill the cores.
    env: { FAILURES_FOLDER, GITHUB_ACTIONS: "", LOCKLAB_SIM_WORKERS: "1" },
    projects: [
      {
        extends: true,
        test: {
          name: "lab",
          include: ["test/**/*.test.ts"],
          exclude: ["test/lab/engines/real/docker/**", ...SUITES, ...IN_REAL_TIME],
          setupFiles: ["test/support/give-way.ts"],
        },
      },
      { extends: true, test: { name: "suites", include: SUITES, env: ON_REAL } },
      { extends: true, test: { name: "real", include: IN_REAL_TIME, exclude: SUITES, env: ON_REAL } },
      {
        extends: true,
        test: {
          name: "docker",
          include: [
            "test/lab/engines/real/docker/*.test.ts",
            ...ON_DOCKER_TOO.map((name) => `test/lab/engines/real/${name}.test.ts`),
          ],
          env: { TESTED_ENGINE: "docker" },
        },
      },
    ],
  },
});

import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { failureReporter } from "./test/support/failure-reporter.js";

/** One for each run of vitest, since `npm test` has several at once. */
const FAILURES_FOLDER = resolve("test-failures", String(process.pid));

/** Between them they cover every deployment and fault, so they run on both kinds of real engine. */
const ON_DOCKER_TOO = ["client-faults", "server-faults", "deployments", "outages", "tap"];

/** Their trials run in real time, and mostly wait. `npm test` runs the rest beside them, at a lower priority. */
const IN_REAL_TIME = [
  "test/lab/engines/real/*.test.ts",
  "test/lab/services/*/trials.test.ts",
  "test/lab/services/sessions/slow-server.test.ts",
  "test/lab/cli/{lock-files,soak,full-disk}.test.ts",
  "test/whole/libraries/confirmed.test.ts",
  "test/lab/engines/real/clients/exec/{trials,commands,examples}.test.ts",
];

export default defineConfig({
  test: {
    testTimeout: 180_000,
    hookTimeout: 60_000,
    reporters: ["default", failureReporter(FAILURES_FOLDER)],
    setupFiles: ["test/support/keep-failures.ts"],
    env: { FAILURES_FOLDER },
    projects: [
      {
        extends: true,
        test: {
          name: "lab",
          include: ["test/**/*.test.ts"],
          exclude: ["test/lab/engines/real/docker/**", ...IN_REAL_TIME],
          setupFiles: ["test/support/give-way.ts"],
        },
      },
      {
        extends: true,
        test: { name: "real", include: IN_REAL_TIME, env: { TESTED_ENGINE: process.env.TESTED_ENGINE ?? "real" } },
      },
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

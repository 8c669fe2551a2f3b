import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Reporter } from "vitest/node";
import { folderOf } from "./evidence.js";

const describeError = ({ stack, message, diff }): string => [stack ?? message, diff].filter(Boolean).join("\n");

/** Writes the run's failures to `failures.txt` in its folder, beside what each failed test kept. */
export const failureReporter = (folder: string): Reporter => ({
  onTestRunEnd(modules, unhandledErrors) {
    const failures = unhandledErrors.map((error) => `FAIL outside any test\n${describeError(error)}`);
    for (const module of modules) {
      const file = `|${module.project.name}| ${module.relativeModuleId}`;
      for (const suite of [module, ...module.children.allSuites()])
        for (const error of suite.errors()) failures.push(`FAIL ${file}\n${describeError(error)}`);
      for (const test of module.children.allTests("failed")) {
        const errors = test.result().errors.map(describeError);
        failures.push([`FAIL ${file} > ${test.fullName}`, ...errors, `Kept in ${folderOf(folder, test)}`].join("\n"));
      }
    }
    if (failures.length === 0) return rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "failures.txt"), stripVTControlCharacters(`${failures.join("\n\n")}\n`));
    console.log(`The failures, and what each failed test ran, are in ${folder}`);
  },
});

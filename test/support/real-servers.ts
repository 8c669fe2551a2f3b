import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { describe, it } from "vitest";
import which from "which";
import { realReadiness } from "../../lab/engines/real/readiness.js";

/** A suite that needs real programs, named as on PATH or by an absolute path. */
export function describeWithPrograms(programs: readonly string[], title: string, suite: () => void): void {
  const missing = programs.filter(
    (name) => !(isAbsolute(name) ? existsSync(name) : which.sync(name, { nothrow: true })),
  );
  describeUnless(missing.length > 0 ? `${missing.join(", ")} not found` : undefined, title, suite);
}

/** Given a reason, it skips the suite and prints why. Under `CI=true` that would hide a broken set-up, so it fails. */
export function describeUnless(reason: string | undefined, title: string, suite: () => void): void {
  if (reason === undefined) {
    describe(title, suite);
  } else if (process.env.CI === "true") {
    it(title, () => Promise.reject(new Error(`${reason}, and CI=true allows no skipping`)));
  } else {
    process.stderr.write(`Skipping "${title}": ${reason}\n`);
    it.skip(`${title} (${reason})`);
  }
}

/** What `--engine real` needs, where the lab itself finds it. */
export const REAL_ENGINE = (await realReadiness("redis")).programs.map(({ name, path }) => path ?? name);

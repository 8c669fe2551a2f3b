import { readReferenceLocks } from "../lab/loading/catalogue.js";
import { sum } from "../lab/model/numbers.js";
import { inLab } from "../lab/runner/lab.js";
import { packagePath } from "../lab/system/paths.js";
import { type Measurement, measure } from "./measure.js";
import { releasedPackage } from "./released.js";
import { figure, memoryOf, type Row, rateOf, timeOf, times } from "./row.js";

const example = (path: string): string => `'${packagePath("examples", "exec", path)}'`;

/** What scripts/install-exec-examples.sh builds. */
const PROGRAMS = {
  "redis-py": `${example("redis-py/.venv/bin/python")} ${example("redis-py/lock.py")}`,
  "redislock, in Go": example("redislock/lock"),
  Redisson: `java @${example("redisson/target/lock.args")}`,
};

/** The release refuses a first line with fields that it does not know, or with Sentinel or Cluster. */
const asReleased = (command: string): string =>
  `${command} | sed -u -E '1s/"(manyClients|cancels|deployments)": ?([a-z]+|\\[[^]]*])/"nodes":1/g'`;

function wordsFor(measured: Measurement): string {
  const { sweep = 0, sweepSize = 0, faults = {} } = measured.report.results[0]?.coverage ?? {};
  const [fired, planned] = (["fired", "planned"] as const).map((field) =>
    sum(Object.values(faults).map((one) => one[field])),
  );
  const landed = Math.round((100 * (fired ?? 0)) / (planned ?? 1));
  return `${sweep} of ${sweepSize} plans in ${timeOf(measured)}, ${figure(rateOf(measured))} trials/s, ${landed}% of faults landed, ${memoryOf(measured)}`;
}

async function against(root: string, what: string, args: string[], releasedArgs = args): Promise<Row> {
  const before = await measure(["test", ...releasedArgs], { root, sampleMs: 5000 });
  const now = await measure(["test", ...args], { sampleMs: 5000 });
  return {
    what,
    measured: `${wordsFor(now)}; released: ${wordsFor(before)}`,
    ratio: times(rateOf(now) / rateOf(before)),
  };
}

/** A default `test` on real servers, beside the released locklab's. */
export async function* measureSearches(): AsyncGenerator<Row> {
  const root = await releasedPackage();
  for (const [name, command] of Object.entries(PROGRAMS))
    yield await against(root, name, ["--exec", command], ["--exec", asReleased(command)]);
  for (const { declaration } of await inLab(1, readReferenceLocks)) {
    if (declaration.service !== "redis") yield await against(root, `\`${declaration.name}\``, [declaration.name]);
  }
}

import { UsageError } from "../model/errors.js";
import type { Scenario } from "../model/scenario.js";
import { addressesIn } from "../model/secrets.js";
import { MAX_SHARDS, type Shard, type ShardRecord } from "../model/shard.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import { digestOf } from "./digest.js";
import { confirmingEngine, type Options } from "./options.js";

/** Where esbuild names a module by its path from the working directory: in a comment, and as a key. */
const MODULE_PATHS = /^\s*\/\/ .*$|^\s*(async )?"[^"\n]+"(?=\(.*\) \{$)/gm;

/** The same for a project wherever it is checked out. A command is left out: a short secret can be guessed from a digest. */
const codeOf = ({ program }: LoadedLock): string =>
  "bundle" in program
    ? program.bundle.code.replace(MODULE_PATHS, "").replaceAll(JSON.stringify(process.cwd()).slice(1, -1), "")
    : "";

export function shardRecord(shard: Shard, locks: LoadedLock[], scenarios: Scenario[], options: Options): ShardRecord {
  const { index, count } = shard;
  if (![index, count].every(Number.isInteger) || index < 1 || index > count || count > MAX_SHARDS)
    throw new UsageError(
      `There is no shard ${index}/${count}. Give I/N, with I from 1 to N, and N up to ${MAX_SHARDS}.`,
    );
  const { engine, trials, timeMs, ttlMs, deployment, guard, failOn, env = {} } = options;
  const flags = {
    engine,
    trials,
    time: timeMs && `${timeMs}ms`,
    ttl: ttlMs && `${ttlMs}ms`,
    deployment,
    guard,
    "confirm-on": confirmingEngine(options),
  };
  return {
    index,
    count,
    failOn,
    flags: Object.fromEntries(Object.entries(flags).flatMap(([name, value]) => (value ? [[name, `${value}`]] : []))),
    digests: {
      locks: digestOf(locks.map(codeOf)),
      scenarios: digestOf(scenarios.map((scenario) => ({ ...scenario, plan: String(scenario.plan) }))),
      // Only what a plan may hold of the values, for the same reason.
      env: digestOf([Object.keys(env).sort(), Object.entries(addressesIn(env)).sort()]),
    },
    locks: locks.map(({ declaration }) => declaration),
  };
}

import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../model/errors.js";
import { type FailOn, kindKey } from "../../model/finding.js";
import type { CommandResults, Result } from "../../model/report.js";
import { cellsOf, shardWords, WHOLE } from "../../model/shard.js";
import { shardsOfOneRun } from "./one-run.js";
import { readParts, revive, type ShardPart, WAY_OUT } from "./read.js";
import { joinSearch } from "./search.js";

/** A shard's results with their places in the whole run, if they are the ones that it was dealt. */
function resultsOf(part: ShardPart): { result: Result; place: number }[] {
  const { command, shard, scenarios = [], results, unfinished, path } = part;
  if (unfinished && results.length === 0)
    throw new UsageError(`Shard ${shardWords(shard)}, ${path}, was stopped before its first trial. Run it again.`);
  const cells = command === "run" ? cellsOf(shard, scenarios, shard.locks) : cellsOf(WHOLE, [null], shard.locks);
  const isAsDealt = isDeepStrictEqual(
    results.map(({ scenario, lock }) => [scenario, lock]),
    cells.map(({ row, column }) => [row?.name ?? null, column.name]),
  );
  const isWhole = ({ findings, sightings = [] }: ShardPart["results"][number]): boolean =>
    findings.every((finding) => sightings.some((seen) => kindKey(seen) === kindKey(finding)));
  if (!isAsDealt || (command === "test" && (results.length !== 1 || !results.every(isWhole))))
    throw new UsageError(`${path} does not hold the results of shard ${shardWords(shard)}. ${WAY_OUT}`);
  return cells.flatMap(({ column, place }, index) => {
    const saved = results[index];
    return saved ? [{ result: revive(saved, column, part), place }] : [];
  });
}

/** Joins every shard of one run into what that run would have found alone. `failOn` is the gate that the shards had. */
export function merge(paths: readonly string[], out: string): { findings: CommandResults; failOn: FailOn | undefined } {
  const parts = shardsOfOneRun(readParts(paths));
  const inTheWay = existsSync(out) && parts.find(({ path }) => realpathSync(dirname(path)) === realpathSync(out));
  if (inTheWay)
    throw new UsageError(`The merged report would replace ${inTheWay.path}. Choose another folder with --out.`);
  const [{ command, seed, versions, scenarios, shard }] = parts;
  const placed = parts.flatMap(resultsOf).sort((first, second) => first.place - second.place);
  const [first, ...others] = placed.map(({ result }) => result);
  if (!first) throw new UsageError(`These reports hold no result. ${WAY_OUT}`);
  const cutShort = parts.find(({ unfinished }) => unfinished);
  const doubt = cutShort && `Shard ${shardWords(cutShort.shard)} did not run to its end.`;
  const results = command === "run" ? [first, ...others] : [joinSearch([first, ...others], doubt)];
  return {
    findings: {
      command,
      seed,
      versions,
      scenarios,
      results,
      unfinished: cutShort?.unfinished,
      mergedShards: shard.count,
    },
    failOn: shard.failOn,
  };
}

import { UsageError } from "../../model/errors.js";
import { shardWords } from "../../model/shard.js";
import { listed, shortened } from "../../model/words.js";
import type { ShardPart } from "./read.js";

/** All that the shards of one run have in common, by the name that an error gives it. */
function traitsOf({ command, seed, versions, scenarios = [], shard }: ShardPart): Map<string, string | undefined> {
  const { count, failOn, flags, digests, locks } = shard;
  const names = (items: { name: string }[]): string => items.map(({ name }) => name).join(", ");
  return new Map<string, string | undefined>([
    ["the command", command],
    ["the number of shards", `${count}`],
    ["--seed", `${seed}`],
    ["--fail-on", failOn],
    ...Object.entries(flags).map(([name, value]): [string, string] => [`--${name}`, value]),
    ["the locks", names(locks)],
    ["the scenarios", names(scenarios)],
    ...Object.entries(versions).map(([name, version]): [string, string] => [`the version of ${name}`, version]),
    ["the lock's code", digests.locks],
    ["the lock's declaration", JSON.stringify(locks)],
    ["the scenarios' code", digests.scenarios],
    ["--env", digests.env],
  ]);
}

function difference(parts: { path: string }[], name: string, values: (string | undefined)[]): UsageError {
  const both = listed(values.map((value = "not given") => shortened(value, 60)));
  return new UsageError(
    `${listed(parts.map(({ path }) => path))} are of different runs: they differ in ${name} (${both}). ` +
      "Run every shard with the same command line, code and versions.",
  );
}

function refuseOtherRun(first: ShardPart, other: ShardPart): void {
  const traits = [first, other].map(traitsOf);
  for (const name of traits.flatMap((known) => [...known.keys()])) {
    const values = traits.map((known) => known.get(name));
    if (values[0] !== values[1]) throw difference([first, other], name, values);
  }
}

/** A shard tells only of the servers that it used: it may have had other locks than the rest, or no finding to confirm. */
function refuseOtherServers(parts: readonly ShardPart[]): void {
  const uses = parts.flatMap(({ path, shard, results }) =>
    results.flatMap(({ lock, engine, server, findings }) => {
      const service = shard.locks.find(({ name }) => name === lock)?.service;
      const confirming = findings.flatMap((finding) => finding.server ?? []);
      return [
        { path, role: `${service} ${engine}`, server },
        ...confirming.map((server) => ({ path, role: "confirming", server })),
      ];
    }),
  );
  for (const use of uses) {
    const first = uses.find(({ role }) => role === use.role) ?? use;
    if (first.server !== use.server) throw difference([first, use], "the server", [first.server, use.server]);
  }
}

/** The parts in order, if they are every shard of one run, each once. */
export function shardsOfOneRun(parts: readonly ShardPart[]): [ShardPart, ...ShardPart[]] {
  const [first, ...others] = parts.toSorted((one, another) => one.shard.index - another.shard.index);
  if (!first) throw new UsageError("There is nothing to merge. Give the shards' folders.");
  for (const other of others) refuseOtherRun(first, other);
  refuseOtherServers([first, ...others]);
  const { count } = first.shard;
  const missing: string[] = [];
  for (let index = 1; index <= count; index++) {
    const paths = parts.filter(({ shard }) => shard.index === index).map(({ path }) => path);
    const name = shardWords({ index, count });
    if (paths.length > 1)
      throw new UsageError(`Shard ${name} is given more than once: ${listed(paths)}. Give each once.`);
    if (paths.length === 0) missing.push(name);
  }
  if (missing.length === 0) return [first, ...others];
  throw new UsageError(
    `${missing.length === 1 ? "Shard" : "Shards"} ${shortened(listed(missing), 200)} ${missing.length === 1 ? "is" : "are"} missing, ` +
      "so there is no verdict. Give the report of every shard, and run again any that saved none.",
  );
}

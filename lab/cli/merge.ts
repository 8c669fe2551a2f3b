import { Command } from "commander";
import { conclude } from "./conclude.js";
import { type Flags, withReportFlags } from "./options.js";

export const mergeCommand = withReportFlags(
  new Command("merge")
    .description("join the reports of a run's shards into one")
    .argument("<dir|report...>", "each shard's folder or report.json, or one folder that holds their folders"),
).action(async (paths: string[], flags: Flags) => {
  const { merge } = await import("../commands/merge/merge.js");
  const { findings, failOn } = merge(paths, flags.out);
  await conclude(findings, { ...flags, failOn: flags.failOn ?? failOn });
});

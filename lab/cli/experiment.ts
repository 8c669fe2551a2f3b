import { Argument, Command, Option } from "commander";
import { jepsenEtcd } from "../commands/experiments/jepsen-etcd.js";
import { REAL_ENGINES, type RealEngineName } from "../model/history.js";
import { durationBetween, HOUR_MS, jsonFlag, seed, wholeNumber } from "./options.js";

const EXPERIMENTS = { [jepsenEtcd.name]: jepsenEtcd };

interface ExperimentFlags {
  engine: RealEngineName;
  seed: number;
  trials: number;
  time: number;
  workers?: number;
  json?: boolean;
}

export const experimentCommand = new Command("experiment")
  .description("repeat a published measurement of lost updates on real servers, without fencing and with it")
  .addArgument(new Argument("<name>", "the experiment").choices(Object.keys(EXPERIMENTS)))
  .addOption(new Option("--engine <name>", "where trials run").choices(REAL_ENGINES).default("real"))
  .option("--seed <n>", 'a whole number, or "random"', seed, 42)
  .option("--trials <n>", "how many trials for each figure", wholeNumber(1, 1000), 2)
  .addOption(
    new Option("--time <duration>", "about how long each trial lasts")
      .argParser(durationBetween(10_000, HOUR_MS))
      .default(100_000, "100s"),
  )
  .option("--workers <n>", "trials at once (default: 8)", wholeNumber(1, 256))
  .addOption(jsonFlag())
  .action(async (name: string, { engine, seed, trials, time: timeMs, workers, json }: ExperimentFlags) => {
    const [{ inLab }, { runExperiment }, { experimentReport }] = await Promise.all([
      import("../runner/lab.js"),
      import("../commands/experiments/run.js"),
      import("../../reports/terminal/experiment.js"),
    ]);
    const experiment = EXPERIMENTS[name] as typeof jepsenEtcd;
    const options = { engine, seed, trials, timeMs };
    if (process.stderr.isTTY) console.error("Running on real servers, which takes about two minutes by default.");
    const rows = await inLab(workers, (lab) => runExperiment(lab, experiment, options));
    const failsFenced = rows.some(({ fencing, lost }) => fencing && lost > 0);
    const exitCode = failsFenced ? 1 : rows.some(({ problem }) => problem) ? 3 : 0;
    const document = { format: 1, experiment: name, published: experiment.published, ...options, exitCode, rows };
    console.log(json ? JSON.stringify(document, null, 2) : experimentReport(experiment, options, rows));
    process.exitCode = exitCode;
  });

import { Command, Option } from "commander";
import { plain } from "../../reports/text.js";
import { inert } from "../../reports/workflow-commands.js";
import { Job } from "../commands/job.js";
import { REAL_ENGINES, type RealEngineName } from "../model/history.js";
import { SERVICE_NAMES, type ServiceName } from "../model/service.js";
import { hasDoubt } from "../model/verdict.js";
import { lockSources, repeatedExecFlag } from "./lock-source.js";
import { wholeNumber } from "./options.js";
import { ProgressBar } from "./progress.js";

interface CompareFlags {
  engine: RealEngineName;
  service: ServiceName[];
  lock?: string[];
  exec?: string[];
  workers?: number;
}

export const compareCommand = new Command("compare")
  .description("print the safety and cost of each service's careful locks on real servers, as Markdown")
  .addOption(
    new Option("--service <name...>", "the services to compare").choices(SERVICE_NAMES).default(SERVICE_NAMES, "all"),
  )
  .option("--lock <name|file...>", "more locks, such as your own")
  .addOption(repeatedExecFlag())
  .addOption(new Option("--engine <name>", "where trials run").choices(REAL_ENGINES).default("real"))
  .option("--workers <n>", "trials at once (default: 8)", wholeNumber(1, 256))
  .action(async ({ service: services, engine, workers, ...flags }: CompareFlags) => {
    const locks = lockSources(flags);
    const [{ compare }, { COMPARED, comparisonTables }] = await Promise.all([
      import("../commands/compare.js"),
      import("../../reports/comparison.js"),
    ]);
    const job = new Job();
    const bar = new ProgressBar(job);
    const results = await compare({ ...COMPARED, services, locks }, { engine, workers }, job).finally(() => bar.stop());
    console.log(inert(comparisonTables(results)));
    const doubtful = results.filter(hasDoubt);
    for (const { lock, scenario, reason } of doubtful)
      console.error(inert(plain(`${lock} in ${scenario} is inconclusive. ${reason}`)));
    process.exitCode = doubtful.length > 0 ? 3 : 0;
  });

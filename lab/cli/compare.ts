import { Command, Option } from "commander";
import { plain } from "../../reports/text.js";
import { REAL_ENGINES, type RealEngineName } from "../model/history.js";
import { SERVICE_NAMES, type ServiceName } from "../model/service.js";
import { wholeNumber } from "./options.js";
import { ProgressBar } from "./progress.js";

interface Flags {
  engine: RealEngineName;
  service: ServiceName[];
  lock?: string[];
  workers?: number;
}

export const compareCommand = new Command("compare")
  .description("print the safety and cost of each service's careful locks on real servers, as Markdown")
  .addOption(
    new Option("--service <name...>", "the services to compare").choices(SERVICE_NAMES).default(SERVICE_NAMES, "all"),
  )
  .option("--lock <name|file...>", "more locks, such as your own")
  .addOption(new Option("--engine <name>", "where trials run").choices(REAL_ENGINES).default("real"))
  .option("--workers <n>", "trials at once (default: 8)", wholeNumber(1, 256))
  .action(async ({ service: services, lock: locks = [], engine, workers }: Flags) => {
    const [{ compare }, { COMPARED, comparisonTables }] = await Promise.all([
      import("../commands/compare.js"),
      import("../../reports/comparison.js"),
    ]);
    const bar = new ProgressBar();
    const options = { engine, workers, progress: (stage: string) => bar.forStage(stage) };
    const results = await compare({ ...COMPARED, services, locks }, options).finally(() => bar.stop());
    console.log(comparisonTables(results));
    const doubtful = results.filter(({ verdict, reason }) => verdict !== "not-applicable" && reason !== undefined);
    for (const { lock, scenario, reason } of doubtful)
      console.error(plain(`${lock} in ${scenario} is inconclusive. ${reason}`));
    process.exitCode = doubtful.length > 0 ? 3 : 0;
  });

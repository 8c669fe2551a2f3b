import { Command, InvalidArgumentError } from "commander";
import { SERVICE_NAMES, type ServiceName } from "../model/service.js";
import { judging } from "./judging.js";
import { lockSources, repeated, repeatedExecFlag } from "./lock-source.js";
import { type Flags, withJudgingFlags } from "./options.js";

const SERVICE_CHOICES = `${SERVICE_NAMES.join(", ")} or all`;

function moreServices(text: string, earlier: ServiceName[] = []): ServiceName[] {
  const named = SERVICE_NAMES.filter((name) => text === name || text === "all");
  if (named.length > 0) return [...earlier, ...named];
  throw new InvalidArgumentError(`Give ${SERVICE_CHOICES}.`);
}

export const runCommand = withJudgingFlags(
  new Command("run")
    .description("run the scenario suite: locks × scenarios, against their expected outcomes")
    .argument("[scenario...]", "names or files (default: all)")
    .option("--lock <name|file>", "a lock to run; may be repeated (default: every reference lock on Redis)", repeated)
    .addOption(repeatedExecFlag())
    .option("--service <name>", `run the reference locks of ${SERVICE_CHOICES}; may be repeated`, moreServices),
).action((scenarios: string[], flags: Flags & { lock?: string[]; exec?: string[]; service?: ServiceName[] }) => {
  return judging({ ...flags, namesScenarios: scenarios.length > 0 }, ({ run }, lab, options, job) =>
    run(lab, scenarios, lockSources(flags), { ...options, services: flags.service }, job),
  );
});

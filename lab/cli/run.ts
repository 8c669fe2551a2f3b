import { Command, Option } from "commander";
import { SERVICE_NAMES, type ServiceName } from "../model/service.js";
import { judging } from "./judging.js";
import { execFlag } from "./lock-source.js";
import { type Flags, withJudgingFlags } from "./options.js";

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const runCommand = withJudgingFlags(
  new Command("run")
    .description("run the scenario suite: locks × scenarios, against their expected outcomes")
    .argument("[scenario...]", "names or files (default: all)")
    .option("--lock <name|file>", "a lock to run; may be repeated (default: every reference lock on Redis)", repeated)
    .addOption(execFlag("; may be repeated").argParser(repeated))
    .addOption(
      new Option("--service <name...>", "run the reference locks of these services").choices([...SERVICE_NAMES, "all"]),
    ),
).action(
  (scenarios: string[], flags: Flags & { lock?: string[]; exec?: string[]; service?: (ServiceName | "all")[] }) => {
    const services = flags.service?.flatMap((name) => (name === "all" ? SERVICE_NAMES : name));
    const locks = [...(flags.lock ?? []), ...[...new Set(flags.exec)].map((exec) => ({ exec }))];
    return judging(flags, ({ run }, lab, options) => run(lab, scenarios, locks, { ...options, services }));
  },
);

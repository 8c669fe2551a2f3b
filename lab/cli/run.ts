import { Command, Option } from "commander";
import { SERVICE_NAMES, type ServiceName } from "../model/service.js";
import { judging } from "./judging.js";
import { type Flags, withJudgingFlags } from "./options.js";

export const runCommand = withJudgingFlags(
  new Command("run")
    .description("run the scenario suite: locks × scenarios, against their expected outcomes")
    .argument("[scenario...]", "names or files (default: all)")
    .option(
      "--lock <name|file>",
      "a lock to run; may be repeated (default: every reference lock on Redis)",
      (lock, earlier: string[] = []) => [...earlier, lock],
    )
    .addOption(
      new Option("--service <name...>", "run the reference locks of these services").choices([...SERVICE_NAMES, "all"]),
    ),
).action((scenarios: string[], flags: Flags & { lock?: string[]; service?: (ServiceName | "all")[] }) => {
  const services = flags.service?.flatMap((name) => (name === "all" ? SERVICE_NAMES : name));
  return judging(flags, ({ run }, lab, options) => run(lab, scenarios, flags.lock ?? [], { ...options, services }));
});

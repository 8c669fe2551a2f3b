import { cpus } from "node:os";
import { Argument, Command } from "commander";
import { measureCheck } from "./check.js";
import { measureCommands, measureLibrary } from "./commands.js";
import { measureOrder } from "./order.js";
import { measureReal, measureServices } from "./real.js";
import type { Row } from "./row.js";
import { measureScaling } from "./scaling.js";
import { measureSearches } from "./searches.js";
import { measureTargets } from "./targets.js";
import { measureWorkshop } from "./workshop.js";

const PARTS: Record<string, () => AsyncGenerator<Row>> = {
  targets: measureTargets,
  check: measureCheck,
  scaling: measureScaling,
  commands: measureCommands,
  library: measureLibrary,
  workshop: measureWorkshop,
  order: measureOrder,
  real: measureReal,
  services: measureServices,
  searches: measureSearches,
};

const { args } = new Command("bench")
  .addArgument(new Argument("[part...]", "default: all").choices(Object.keys(PARTS)))
  .parse();

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const [name, rows] of Object.entries(PARTS)) {
  if (args.length > 0 && !args.includes(name)) continue;
  console.log(`\n### ${name}\n\n| what | measured | ratio |\n| --- | --- | --- |`);
  for await (const { what, measured, ratio = "" } of rows()) console.log(`| ${what} | ${measured} | ${ratio} |`);
}

import { Command } from "commander";
import { paragraph } from "../../reports/terminal/style.js";
import { table } from "../../reports/terminal/table.js";
import { Lab } from "../runner/lab.js";
import { jsonFlag } from "./options.js";

interface Entry {
  name: string;
  title?: string | undefined;
}

const NAME_WIDTH = 21;

const section = (heading: string, entries: readonly Entry[]): string =>
  `${heading}\n${table(entries.map(({ name, title = "" }) => [`  ${name}`, paragraph(title, NAME_WIDTH).replace(/^ +/gm, "")]))}`;

export const listCommand = new Command("list")
  .description("list the reference locks and the scenarios")
  .addOption(jsonFlag())
  .action(async ({ json }: { json?: boolean }) => {
    const lab = new Lab(1);
    const { readReferenceLocks, loadReferenceScenarios } = await import("../loading/catalogue.js");
    const [loaded, stories] = await Promise.all([readReferenceLocks(lab), loadReferenceScenarios()]).finally(() =>
      lab.close(),
    );
    const locks = loaded.map(({ declaration: { order: _, accept: __, expected: ___, ...declared } }) => declared);
    const scenarios = stories.map(({ name, title, lesson }) => ({ name, title, lesson }));
    console.log(
      json
        ? JSON.stringify({ format: 1, locks, scenarios }, null, 2)
        : `${section('Locks, for "locklab test NAME"', locks)}\n\n${section('Scenarios, for "locklab run NAME"', scenarios)}`,
    );
  });

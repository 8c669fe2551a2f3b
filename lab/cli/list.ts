import { Command } from "commander";
import { Lab } from "../runner/lab.js";
import { jsonFlag } from "./options.js";

interface Entry {
  name: string;
  title?: string | undefined;
}

function table(heading: string, entries: readonly Entry[]): string {
  const width = Math.max(...entries.map(({ name }) => name.length)) + 2;
  return [heading, ...entries.map(({ name, title = "" }) => `  ${name.padEnd(width)}${title}`)].join("\n");
}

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
        : `${table("Locks", locks)}\n\n${table("Scenarios", scenarios)}`,
    );
  });

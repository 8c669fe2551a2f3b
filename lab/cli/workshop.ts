import { resolve } from "node:path";
import { Command } from "commander";
import { EXERCISES, hasExercises } from "../../workshop/server/grading/list.js";
import { UsageError } from "../model/errors.js";
import { count } from "../model/words.js";
import { inLab, type Lab } from "../runner/lab.js";
import { wholeNumber } from "./options.js";

const DEFAULT_PORT = 7379;

/** Double quotes mean the same to cmd, PowerShell and a POSIX shell. */
const asArgument = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `"${path}"`);

/** The simulator's process starts while the rest of the workshop loads. */
const withLab = <Value>(work: (lab: Lab) => Promise<Value>): Promise<Value> => inLab(1, work);

function exerciseFolder(dir: string | undefined): string | undefined {
  if (hasExercises(dir ?? ".")) return resolve(dir ?? ".");
  if (dir === undefined) return undefined;
  throw new UsageError(`There are no exercises in ${dir}. Write them with: locklab workshop init ${asArgument(dir)}`);
}

/** The address is printed, so a machine with no browser loses nothing. */
async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  (await open(url).catch(() => undefined))?.on("error", () => {});
}

export const workshopCommand = new Command("workshop")
  .description("learn how locks fail: lessons, a playground and exercises, in your browser")
  .argument("[dir]", "a folder of exercises to grade on save (default: this one, if it has any)")
  .option("--port <n>", "the port, on this machine only; 0 takes any free one", wholeNumber(0, 65_535), DEFAULT_PORT)
  .option("--no-open", "do not open a browser")
  .action(async (dir: string | undefined, { port, open }: { port: number; open: boolean }) => {
    const folder = exerciseFolder(dir);
    const announce = (url: string): void => {
      const exercises = folder ? `Grading ${folder} on save.` : "For the exercises: locklab workshop init DIR";
      console.log(`The workshop is at ${url}\n${exercises}\nCtrl-C stops it.`);
      if (open && process.stdout.isTTY) void openBrowser(url);
    };
    await withLab(async (lab) =>
      (await import("../../workshop/server/serve.js")).serveWorkshop(lab, { port, folder }, announce),
    );
  });

workshopCommand
  .command("init")
  .description("write flawed locks to mend, with hints and solutions; never overwrites a file")
  .argument("<dir>", "the folder to write them in")
  .action(async (dir: string) => {
    const { written, kept } = (await import("../../workshop/server/grading/hand-out.js")).handOut(dir);
    const rest = kept > 0 ? `, and kept ${count(kept, "file")} already there` : "";
    console.log(`Wrote ${count(written, "file")} in ${dir}${rest}. Start with ${EXERCISES[0]?.file}.`);
    console.log(`\nNext:\n  locklab workshop ${asArgument(dir)}`);
  });

workshopCommand
  .command("export")
  .description("write a static copy of the lessons, for any web host")
  .argument("<dir>", "the folder to write it in")
  .action(async (dir: string) => {
    const lessons = await withLab(async (lab) =>
      (await import("../../workshop/server/export.js")).exportWorkshop(lab, dir),
    );
    console.log(`Wrote ${count(lessons, "lesson")} to ${dir}. Put the folder on any web host, under any path.`);
  });

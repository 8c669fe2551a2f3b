import { existsSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../../lab/system/paths.js";
import type { Exercise } from "../../protocol.js";

const TITLES = {
  "two-steps": "A lock that outlives its holder",
  "constant-value": "Everybody signs with the same name",
  "unlock-without-lock": "An unlock without a lock",
  "check-then-delete": "Look, then delete",
  "late-token": "A fencing token out of order",
  "silent-watchdog": "A watchdog that never barks",
};

/** From the easiest to the hardest. */
export const EXERCISES: Exercise[] = Object.entries(TITLES).map(([id, title], index) => {
  const stem = `${index + 1}-${id}`;
  return { id, title, file: `${stem}.ts`, hintFile: `hints/${stem}.md`, solutionFile: `solutions/${stem}.ts` };
});

/** Where one of an exercise's files lies in the lab's package. */
export const originalOf = (file: string): string => packagePath("workshop/exercises", file);

export const hasExercises = (folder: string): boolean => EXERCISES.some(({ file }) => existsSync(join(folder, file)));

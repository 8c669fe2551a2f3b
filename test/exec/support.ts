import { resolve } from "node:path";

/** The command of the fixture program, with these features and flaws. */
export const fixture = (...words: string[]) =>
  `'${process.execPath}' '${resolve("test/exec/program.mjs")}' ${words.join(" ")}`.trim();

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll } from "vitest";

/** The command of the fixture program, with these features and flaws. */
export const fixture = (...words: string[]) =>
  `'${process.execPath}' '${resolve("test/lab/engines/real/clients/exec/program.mjs")}' ${words.join(" ")}`.trim();

const scripts = mkdtempSync(join(tmpdir(), "exec-test-"));
afterAll(() => rmSync(scripts, { recursive: true }));

/** The same from a file, so that errors may quote its words. */
export function inScript(command: string) {
  const path = join(scripts, randomUUID());
  writeFileSync(path, command);
  return `. '${path}'`;
}

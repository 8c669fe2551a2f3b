import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa, type Options } from "execa";

export async function tarball(folder: string): Promise<string> {
  await execa`npm pack --ignore-scripts --pack-destination ${folder}`;
  return join(folder, ...readdirSync(folder).filter((name) => name.endsWith(".tgz")));
}

/** With npm 12, which runs no install script. */
export const install = (options: Pick<Options, "cwd" | "env">, args: string[]) =>
  execa(options)`npx --yes --prefer-offline npm@12.2.3 install --prefer-offline --no-audit --no-fund ${args}`;

export const typeCheck = (cwd: string, module: string, ...files: string[]) =>
  execa({ cwd, reject: false })`${resolve("node_modules/.bin/tsc")} --noEmit --strict --module ${module}
    --types node --typeRoots ${resolve("node_modules/@types")} ${files}`;

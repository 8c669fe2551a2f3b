import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import which from "which";
import { scratchFolder } from "../../support/cli.js";

const BASICS = "bash sh env basename cat chmod cut dirname ln mkdir mktemp mv readlink rm sed sort tail tr uname";

export const redisOf = (version: string): string => `echo "Redis server v=${version} sha=0"`;

/** Shell text that writes a program. */
export const writing = (path: string, body: string): string =>
  `mkdir -p "$(dirname "${path}")"; printf '#!/bin/sh\\n%s\\n' '${body}' >"${path}"; chmod +x "${path}"`;

/** A machine whose PATH has only a shell's basics and these programs, each of which logs its calls. */
export function mockMachine(programs: Record<string, string>) {
  const home = scratchFolder();
  const bin = join(home, "bin");
  const log = join(home, "log");
  const add = (path: string, body: string): string => {
    const file = join(home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `#!/bin/sh\necho "$(basename "$0") $*" >>"${log}"\n${body}\n`, { mode: 0o755 });
    return file;
  };
  const all = { id: "echo 1000", sudo: 'exec "$@"', ...programs };
  for (const [name, body] of Object.entries(all)) add(join("bin", name), body);
  for (const name of BASICS.split(" ")) symlinkSync(which.sync(name), join(bin, name));
  const env = { HOME: home, PATH: bin, LOCKLAB_LIBFAKETIME: join(bin, "sh") };
  const run = (file: string, args: string[], more = {}) =>
    execa(file, args, { env: { ...env, ...more }, extendEnv: false, reject: false });
  return {
    home,
    add,
    script: (name: string, args: string[] = [], more = {}) =>
      run(join(bin, "bash"), [`scripts/${name}`, ...args], more),
    doctor: (args: string[] = [], more = {}) =>
      run(process.execPath, ["dist/lab/cli/main.js", "doctor", ...args], {
        DOCKER_HOST: `unix://${home}/none`,
        ...more,
      }),
    calls: (program: string): string[] =>
      (existsSync(log) ? readFileSync(log, "utf8") : "").split("\n").filter((line) => line.startsWith(`${program} `)),
  };
}

// What `init --lang` writes for each language, and what it says to do next.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { quote } from "shell-quote";
import { packagePath } from "../system/paths.js";
import { findUp } from "./project.js";

export interface KitFiles {
  library: string;
  /** The file that speaks the protocol. */
  kit: string;
  adapter: string;
  /** The text of each file, by its path. */
  files: Record<string, string>;
  notes: string[];
  /** The commands that install and build. */
  setup: string[];
  exec: string;
}

const kitText = (file: string): string => readFileSync(packagePath(`templates/kits/${file}`), "utf8");
const example = (file: string): string => readFileSync(packagePath(`examples/exec/${file}`), "utf8");

/** Beside the project's modules, so that the adapter can import them. */
function python(): KitFiles {
  const [kit, adapter, asyncAdapter] = ["locklab.py", "my_lock.py", "my_lock_asyncio.py"];
  const active = process.env.VIRTUAL_ENV ? [relative(".", process.env.VIRTUAL_ENV) || "."] : [];
  const found = [...active, ".venv", "venv"].find((folder) => existsSync(join(folder, "pyvenv.cfg")));
  const program = (name: string): string => quote([`${found ?? ".venv"}/bin/${name}`]);
  const isProject = found || ["requirements.txt", "pyproject.toml", "setup.py", "Pipfile"].some(existsSync);
  // uv makes environments that have no pip.
  const lacksPip = found && !existsSync(join(found, "bin/pip"));
  const install = lacksPip ? `uv pip install --python ${program("python")}` : `${program("pip")} install`;
  return {
    library: "redis-py",
    kit,
    adapter,
    files: {
      [kit]: kitText(kit),
      [adapter]: example("redis-py/lock.py"),
      [asyncAdapter]: example("redis-py/lock_asyncio.py"),
      ...(!isProject && { "requirements.txt": "redis\n" }),
    },
    notes: [
      `For asyncio, use ${asyncAdapter} instead.`,
      ...(found ? [`The commands below use your virtual environment, ${found}.`] : []),
      ...(isProject && !found ? ["If your project has an environment elsewhere, use its python below."] : []),
    ],
    setup: [...(found ? [] : ["python3 -m venv .venv"]), `${install} ${isProject ? "redis" : "-r requirements.txt"}`],
    exec: `${program("python")} ${adapter}`,
  };
}

const GO_LIBRARY = "github.com/bsm/redislock";

function go(): KitFiles {
  const module = findUp(process.cwd(), "go.mod");
  const folder = module || readdirSync(".").some((name) => name.endsWith(".go")) ? "locklab/" : "";
  const [kit, adapter] = [`${folder}locklab.go`, `${folder}lock.go`];
  const ownModule = {
    [`${folder}go.mod`]: example("redislock/go.mod"),
    [`${folder}go.sum`]: example("redislock/go.sum"),
  };
  // A named version, since the latest may raise the module's version of Go. One that the module has stays.
  const lacksLibrary = module && !readFileSync(module, "utf8").includes(GO_LIBRARY);
  const get = lacksLibrary ? [`go get ${GO_LIBRARY}@v0.9.4`] : [];
  const vendor = lacksLibrary && existsSync(join(module, "../vendor/modules.txt")) ? ["go mod vendor"] : [];
  const place = module ? "a program of its own in your module, so it can import your packages" : "a module of its own";
  return {
    library: "bsm/redislock",
    kit,
    adapter,
    files: { [kit]: kitText("locklab.go"), [adapter]: example("redislock/lock.go"), ...(!module && ownModule) },
    notes: [
      ...(folder ? [`${folder} is ${place}.`] : []),
      ...(lacksLibrary ? ["go get adds that library to your go.mod. Skip it if you put your own lock in first."] : []),
      "Build again after each change. The lab starts many processes, and go run would slow each one.",
    ],
    setup: module
      ? [...get, ...vendor, "go build -o locklab/lock ./locklab"]
      : [`go build ${folder && "-C locklab "}-o lock .`],
    exec: `./${folder}lock`,
  };
}

function java(): KitFiles {
  const isProject = ["pom.xml", "build.gradle", "build.gradle.kts", "src"].some(existsSync);
  const folder = isProject ? "locklab/" : "";
  const [kit, adapter] = [`${folder}src/main/java/LockLab.java`, `${folder}src/main/java/Lock.java`];
  const pom = `${folder}pom.xml`;
  return {
    library: "Redisson",
    kit,
    adapter,
    files: {
      [kit]: kitText("LockLab.java"),
      [adapter]: example("redisson/src/main/java/Lock.java"),
      [`${folder}src/main/java/Clients.java`]: example("redisson/src/main/java/Clients.java"),
      [pom]: example("redisson/pom.xml"),
    },
    notes: [
      ...(isProject
        ? [`${folder} is a Maven project of its own. To use your classes, add your artifact to ${pom}.`]
        : []),
      "Build again after each change.",
    ],
    setup: [`mvn -q ${folder && `-f ${pom} `}package`],
    exec: `java @${folder}target/lock.args`,
  };
}

export const KITS = { python, go, java };

/** With the way to call the lab, which a project in another language need not have in a node_modules. */
export function testCommand({ exec }: KitFiles): string {
  const lab = findUp(process.cwd(), "node_modules/.bin/locklab") ? "npx locklab" : "locklab";
  return `${lab} test --exec ${quote([exec])}`;
}

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Command, Option } from "commander";
import { messageOf, UsageError } from "../model/errors.js";
import { packagePath } from "../system/paths.js";
import { jsonFlag } from "./options.js";
import type { Project } from "./project.js";

const LANGUAGES = ["python", "go", "java"] as const;
const ADAPTER = "test/my-lock.ts";

interface Starter {
  library: string;
  /** Leave it out for any version. */
  major?: number;
  adapter: string;
  client: "ioredis" | "redis";
}

const IOREDIS_SKELETON: Starter = { library: "ioredis", adapter: "examples/ioredis.ts", client: "ioredis" };

/** The first that a project depends on wins, so the bare clients come last. */
const STARTERS: Starter[] = [
  { library: "redis-semaphore", adapter: "examples/redis-semaphore-mutex.ts", client: "ioredis" },
  { library: "redlock", major: 4, adapter: "templates/redlock-4.ts", client: "ioredis" },
  { library: "redlock", major: 5, adapter: "examples/redlock-5.ts", client: "ioredis" },
  { library: "@sesamecare-oss/redlock", adapter: "examples/sesamecare-redlock.ts", client: "ioredis" },
  { library: "redlock-universal", adapter: "templates/redlock-universal.ts", client: "ioredis" },
  { library: "@microfleet/ioredis-lock", adapter: "templates/microfleet-ioredis-lock.ts", client: "ioredis" },
  { library: "@verrou/core", adapter: "templates/verrou.ts", client: "ioredis" },
  { library: "node-redisson", adapter: "templates/node-redisson.ts", client: "ioredis" },
  { library: "simple-redis-mutex", adapter: "templates/simple-redis-mutex.ts", client: "redis" },
  IOREDIS_SKELETON,
  { library: "redis", adapter: "examples/node-redis.ts", client: "redis" },
];

const VITEST = { template: "templates/vitest.ts", file: "test/my-lock.test.ts", command: "npx vitest run" };
// With no configuration, since the project's may look for tests elsewhere, as NestJS's does.
const JEST = { template: "templates/jest.cjs", file: "test/my-lock.test.js", command: "npx jest --config={}" };
const NODE_TEST = { template: "templates/node-test.mjs", file: "test/my-lock.test.mjs", command: "node --test" };

function runnerFor(project: Project): typeof VITEST {
  if (project.dependsOn("vitest")) return VITEST;
  return project.dependsOn("jest") && project.isCommonJs ? JEST : NODE_TEST;
}

function starterFor(project: Project): Starter {
  const fits = ({ library, major }: Starter): boolean =>
    project.dependsOn(library) && (major === undefined || major === project.majorOf(library));
  return STARTERS.find(fits) ?? IOREDIS_SKELETON;
}

function adapterFor(project: Project, { adapter }: Starter): string {
  const source = readFileSync(packagePath(adapter), "utf8");
  // ioredis 4 has only a default export.
  return project.majorOf("ioredis") === 4 ? source.replace("import { Redis } from", "import Redis from") : source;
}

function writeNew(files: Map<string, string>): void {
  const taken = [...files.keys()].find(existsSync);
  if (taken) throw new UsageError(`${taken} is already there, so nothing was written. Rename it, and try again.`);
  for (const [path, text] of files) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    } catch (error) {
      throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
    }
  }
}

interface Written {
  /** For --json. */
  facts: object;
  lines: string[];
  next: string[];
}

async function initNode(): Promise<Written> {
  const project = (await import("./project.js")).nearestProject();
  const starter = starterFor(project);
  const runner = runnerFor(project);
  const fromHere = (file: string): string => relative(".", join(project.folder, file));
  const [adapter, test] = [fromHere(ADAPTER), fromHere(runner.file)];
  writeNew(
    new Map([
      [adapter, adapterFor(project, starter)],
      [test, readFileSync(packagePath(runner.template), "utf8")],
    ]),
  );

  const missing = [...new Set(["locklab", starter.library, starter.client])].filter(
    (name) => !project.hasInstalled(name),
  );
  const undeclared = missing.filter((name) => !project.dependsOn(name));
  const install = undeclared.length > 0 ? `npm install --save-dev ${undeclared.join(" ")}` : "npm install";
  const next = [...(missing.length > 0 ? [install] : []), `npx locklab test ${adapter}`, `${runner.command} ${test}`];
  const library = starter.library === starter.client ? null : starter.library;
  const lines = [
    library
      ? `Wrote ${adapter}, an adapter for ${library}. Give it the options that you ship.`
      : `Found no lock library that locklab knows. Wrote ${adapter}, a plain lock on ${starter.client}: put yours in its place.`,
    `Wrote ${test}, which fails when the lab finds a bug.`,
  ];
  return { facts: { library, adapter, test }, lines, next };
}

async function initLanguage(lang: (typeof LANGUAGES)[number]): Promise<Written> {
  const kits = await import("./kits.js");
  const starter = kits.KITS[lang]();
  const { library, kit, adapter, exec, notes } = starter;
  writeNew(new Map(Object.entries(starter.files)));
  const files = Object.keys(starter.files);
  const others = files.filter((file) => file !== kit && file !== adapter);
  const lines = [
    `Wrote ${adapter}, an adapter for ${library}. Put your own lock in its place, with the options that you ship.`,
    `Wrote ${kit}, which talks to the lab. You need not edit it.`,
    ...(others.length > 0 ? [`Wrote ${others.join(" and ")}.`] : []),
    ...notes,
  ];
  return {
    facts: { lang, library, adapter, kit, files, exec },
    lines,
    next: [...starter.setup, kits.testCommand(starter)],
  };
}

export const initCommand = new Command("init")
  .description(
    "write an adapter and a test for the lock library in your package.json, or an adapter in another language",
  )
  .addOption(new Option("--lang <language>", "write an adapter for --exec in this language").choices(LANGUAGES))
  .addOption(jsonFlag())
  .action(async ({ lang, json }: { lang?: (typeof LANGUAGES)[number]; json?: boolean }) => {
    const { facts, lines, next } = await (lang ? initLanguage(lang) : initNode());
    const text = [...lines, "", "Next:", ...next.map((command) => `  ${command}`)].join("\n");
    console.log(json ? JSON.stringify({ format: 1, ...facts, next }, null, 2) : text);
  });

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { messageOf, UsageError } from "../model/errors.js";
import type { Declaration } from "../model/lock.js";
import type { Scenario } from "../model/scenario.js";
import { declarationSchema, expectationSchema } from "../model/schemas/lock.js";
import { parseOrExplain } from "../model/schemas/parse.js";
import { OTHER_SERVICES, SERVICE_NAMES, SERVICES, type ServiceName } from "../model/service.js";
import { inLab, type Lab } from "../runner/lab.js";
import type { LoadedLock } from "../runner/loaded-lock.js";
import type { Bundle } from "../sandbox/bundle.js";
import { NO_CONNECT } from "../sandbox/connect-lock.js";
import { compileBundle } from "../sandbox/instantiate.js";
import { packagePath } from "../system/paths.js";
import { buildBundle } from "./build-bundle.js";

type Kind = "lock" | "scenario";

const SOURCE_FILE = /\.[cm]?[jt]s$/;

const scenarioSchema: z.ZodType<Scenario> = z.strictObject({
  name: z.string().min(1),
  title: z.string(),
  lesson: z.string().optional(),
  order: z.number().optional(),
  services: z.array(z.enum(SERVICE_NAMES)).min(1).optional(),
  showsCost: z.boolean().optional(),
  plan: z.custom<Scenario["plan"]>((value) => typeof value === "function", "expected a function"),
  expected: z.record(z.string(), expectationSchema).optional(),
});

const referenceNames = (kind: Kind): string[] =>
  readdirSync(packagePath(`${kind}s`))
    .filter((file) => file.endsWith(".ts"))
    .map((file) => basename(file, ".ts"));

/** A reference lock or scenario by its name, or a user's by its path. */
function locate(kind: Kind, nameOrFile: string): { file: string; isReference: boolean } {
  if (referenceNames(kind).includes(nameOrFile)) {
    return { file: join(packagePath(`${kind}s`), `${nameOrFile}.ts`), isReference: true };
  }
  const isFile = existsSync(nameOrFile) && statSync(nameOrFile).isFile();
  if (isFile && SOURCE_FILE.test(nameOrFile)) return { file: nameOrFile, isReference: false };
  const other = kind === "lock" ? ', or run a program in any language with --exec "COMMAND"' : "";
  if (isFile)
    throw new UsageError(`${nameOrFile} is not a ${kind} file. Give a .ts, .mts, .js, .mjs or .cjs file${other}.`);
  if (/[./\\]/.test(nameOrFile)) {
    throw new UsageError(
      `There is no ${kind} file at ${nameOrFile}. Check the path, which counts from the working directory.`,
    );
  }
  throw new UsageError(
    `There is no ${kind} named "${nameOrFile}". Run "locklab list" for the names, or give the path of a file.`,
  );
}

const inOrder = <Item>(items: Item[], orderOf: (item: Item) => number | undefined): Item[] =>
  items.sort((first, second) => (orderOf(first) ?? Number.MAX_VALUE) - (orderOf(second) ?? Number.MAX_VALUE));

/** A reference lock's name, a file, or the shell command that starts a client in any language. */
export type LockSource = string | { exec: string };

type Env = Record<string, string>;

const OPTIONAL_CLIENTS = OTHER_SERVICES.map((service) => SERVICES[service].client);

async function declarationIn(lab: Lab, nameOrFile: string, bundle: Bundle, env: Env): Promise<Declaration> {
  // It may read its service's variables as it is imported, before it can say which service that is.
  const services = OTHER_SERVICES.filter((service) => SERVICES[service].client in bundle.packages);
  const variables = Object.assign({}, ...services.map((service) => SERVICES[service].variables), env);
  const answer = await lab.pool.ask("declare", { bundle, service: "redis", nodes: 1, env: variables });
  if ("problem" in answer) throw new UsageError(`${nameOrFile}: ${answer.problem.message}`);
  const what = `${nameOrFile} is not a lock definition`;
  return parseOrExplain(declarationSchema, answer.declared, what, "docs/test-your-lock.md lists the fields.");
}

/** A lock file of which only the declaration has been read. A reference lock needs no optional package for that. */
async function readLock(
  lab: Lab,
  nameOrFile: string,
  env: Env,
  hasProbes?: boolean,
): Promise<{ declaration: Declaration; load(): Promise<LoadedLock> }> {
  const { file, isReference } = locate("lock", nameOrFile);
  const declaring = await buildBundle(file, { leftOut: isReference ? OPTIONAL_CLIENTS : [], hasProbes });
  const declaration = await declarationIn(lab, nameOrFile, declaring, env);
  const { service, nodes } = declaration;
  async function load(): Promise<LoadedLock> {
    const bundle = isReference && service !== "redis" ? await buildBundle(file, { hasProbes }) : declaring;
    const program = { bundle, service, nodes, env };
    return { declaration, file: isReference ? undefined : resolve(file), env, packages: bundle.packages, program };
  }
  return { declaration, load };
}

/** With probes, its trials tell which of its lines they ran. */
export async function loadLock(lab: Lab, source: LockSource, env: Env = {}, hasProbes = false): Promise<LoadedLock> {
  if (typeof source === "string") return (await readLock(lab, source, env, hasProbes)).load();
  return (await import("./exec-lock.js")).loadExecLock(source.exec, env);
}

export async function readReferenceLocks(lab: Lab, env: Env = {}): Promise<Awaited<ReturnType<typeof readLock>>[]> {
  const locks = await Promise.all(referenceNames("lock").map((name) => readLock(lab, name, env)));
  return inOrder(locks, ({ declaration }) => declaration.order);
}

export async function loadReferenceLocks(lab: Lab, services: readonly ServiceName[], env?: Env): Promise<LoadedLock[]> {
  const locks = await readReferenceLocks(lab, env);
  return Promise.all(
    locks.filter(({ declaration }) => services.includes(declaration.service)).map(({ load }) => load()),
  );
}

/** A scenario runs in the lab's own process, which has no guard. So the simulator first makes sure that it is no lock. */
async function refuseLock(file: string, bundle: Bundle): Promise<void> {
  const answer = await inLab(1, ({ pool }) => pool.ask("declare", { bundle, service: "redis", nodes: 1, env: {} }));
  const why = "problem" in answer ? answer.problem.message : "It is a lock.";
  if (why.startsWith(NO_CONNECT)) return;
  const rule = "A scenario file may open no connection and start no process as it is imported: do that in its plan().";
  const what =
    "problem" in answer
      ? `cannot be imported as a scenario. ${rule} ${why.replace(/\. .*/s, ".")}`
      : `is not a scenario: ${why}`;
  throw new UsageError(`${file} ${what} A lock file goes after --lock.`);
}

async function loadScenario(nameOrFile: string): Promise<Scenario> {
  const { file, isReference } = locate("scenario", nameOrFile);
  const bundle = await buildBundle(file);
  if (!isReference) await refuseLock(nameOrFile, bundle);
  let exported: unknown;
  try {
    exported = await compileBundle(bundle)();
  } catch (error) {
    throw new UsageError(`${nameOrFile} threw while it was imported: ${messageOf(error)}`);
  }
  const wayOut = "Its default export must be defineScenario({ name, title, plan }); a lock file goes after --lock.";
  return parseOrExplain(scenarioSchema, exported, `${nameOrFile} is not a scenario`, wayOut);
}

export const loadScenarios = (names: readonly string[]): Promise<Scenario[]> =>
  Promise.all([...new Set(names)].map(loadScenario));

export const loadReferenceScenarios = async (): Promise<Scenario[]> =>
  inOrder(await loadScenarios(referenceNames("scenario")), ({ order }) => order);

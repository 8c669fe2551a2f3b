import { existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { dirname, join, resolve, win32 } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { FILE_NAMES } from "../../../reports/words.js";
import { UsageError } from "../../model/errors.js";
import type { History } from "../../model/history.js";
import type { Declaration } from "../../model/lock.js";
import type { Result, SavedPlan } from "../../model/report.js";
import { savedHistorySchema } from "../../model/schemas/history.js";
import { type ShardReport, shardReportSchema } from "../../model/schemas/report.js";
import { savedPlanSchema } from "../../model/schemas/saved-plan.js";
import { savedFileReaders } from "../read-json.js";

export const WAY_OUT =
  'Give the folders that "locklab run --shard" or "locklab test --shard" saved, whole and unchanged.';

export type ShardPart = ShardReport & { path: string };

const { orExplain, readJson } = savedFileReaders(WAY_OUT);

/** A link could lead out of a shard's folder. */
function plainFile(path: string): string {
  if (orExplain(path, () => lstatSync(path)).isFile()) return path;
  throw new UsageError(`${path} is a link or a folder, where a file should be. ${WAY_OUT}`);
}

/** A report, a folder with one, or a folder of such folders, as CI systems download artifacts. */
function reportsAt(path: string): string[] {
  if (!orExplain(path, () => statSync(path)).isDirectory()) return [path];
  const own = join(path, FILE_NAMES.json);
  if (existsSync(own)) return [plainFile(own)];
  const inner = orExplain(path, () => readdirSync(path).sort())
    .map((name) => join(path, name, FILE_NAMES.json))
    .filter(existsSync);
  if (inner.length > 0) return inner.map(plainFile);
  throw new UsageError(`There is no ${FILE_NAMES.json} in ${path} or in its folders. ${WAY_OUT}`);
}

export const readParts = (paths: readonly string[]): ShardPart[] =>
  paths.flatMap(reportsAt).map((path) => ({ ...readJson(shardReportSchema, path, "shard's report"), path }));

/** A saved result with its histories. They are looked for by name beside its report, wherever that says they were. */
export function revive(saved: ShardReport["results"][number], declaration: Declaration, { path }: ShardPart): Result {
  const beside = (file: string): string => plainFile(join(dirname(path), win32.basename(file)));
  const historyAt = (file: string): History => {
    const { lock: declared, server: _, ...history } = readJson(savedHistorySchema, beside(file), "history");
    if (isDeepStrictEqual(declared, declaration)) return history;
    throw new UsageError(`${beside(file)} and its lock are not those that ${path} tells of. ${WAY_OUT}`);
  };
  // Findings of one trial share its history, and so are saved with one file.
  const histories = new Map<string, History>();
  let packages: Record<string, string> = {};
  let lock: SavedPlan["lock"] | undefined;
  const findings = saved.findings.map(({ replay, ...finding }) => {
    const known = histories.get(finding.history);
    if (known) return { ...finding, history: known };
    const plan = readJson(savedPlanSchema, beside(replay), "plan");
    const history = historyAt(finding.history);
    if (!isDeepStrictEqual([plan.plan, plan.lock.name], [history.plan, saved.lock]))
      throw new UsageError(`${beside(replay)} and its history are not those that ${path} tells of. ${WAY_OUT}`);
    lock = plan.lock;
    packages = plan.versions ?? {};
    histories.set(finding.history, history);
    return { ...finding, history };
  });
  const { file, env = {} } = lock ?? {};
  const { keptHistory: kept, ...rest } = saved;
  const subject = { declaration, file: file && resolve(file), exec: saved.exec, env, packages };
  return { ...rest, findings, subject, ...(kept && { keptHistory: historyAt(kept) }) };
}

// Ranks the kinds of plan by what they catch, writes that into the source, and measures the order that it gives.

import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { DEFAULT_SEED, TEST_TTL_MS } from "../lab/commands/options.js";
import { prepareLock } from "../lab/learn/lock-under-test.js";
import { withLongTtl } from "../lab/learn/long-ttl.js";
import { loadLock } from "../lab/loading/catalogue.js";
import { kindKey } from "../lab/model/finding.js";
import { inLab, type Lab } from "../lab/runner/lab.js";
import { whyCannotRun } from "../lab/runner/runner.js";
import { likeliestFirst } from "../lab/workload/mutex/plans/order.js";
import { sweepEntries } from "../lab/workload/mutex/plans/sweep.js";
import { CAREFUL_LOCKS } from "./careful-locks.js";
import { rankKinds, type Swept } from "./ranking.js";
import type { Row } from "./row.js";

const TABLE = "lab/workload/mutex/plans/ranking.ts";
const MUTANTS = "test/whole/mutants/locks";
const GENERATOR = "test/whole/generated";
const LOCKS_PER_SLIP = 3;
const LIBRARIES = [
  "redlock-5",
  "redlock-5-two-nodes",
  "sesamecare-redlock",
  "redis-semaphore-mutex",
  "redis-semaphore-redlock",
  "nestjs/lock",
];

/** Locks with one `slip` are held out together. */
interface Sample {
  source: string;
  slip: string;
}

interface Generator {
  sampleSpecs(count: number, seed: number): { slip: string }[];
  nameOf(spec: object): string;
}

async function generatedLocks(folder: string): Promise<Sample[]> {
  const outfile = join(folder, "specs.mjs");
  await build({ entryPoints: [`${GENERATOR}/specs.ts`], bundle: true, format: "esm", platform: "node", outfile });
  const { sampleSpecs, nameOf }: Generator = await import(outfile);
  const specs = sampleSpecs(400, 1).filter(({ slip }) => slip !== "none");
  return specs
    .filter((spec) => specs.filter(({ slip }) => slip === spec.slip).indexOf(spec) < LOCKS_PER_SLIP)
    .map((spec) => {
      const [module, name, fields] = [resolve(GENERATOR, "lock/build.ts"), nameOf(spec), spec].map((value) =>
        JSON.stringify(value),
      );
      const source = join(folder, `${nameOf(spec)}.ts`);
      writeFileSync(source, `import { build } from ${module};\nexport default build(${name}, ${fields});\n`);
      return { source, slip: spec.slip };
    });
}

async function sweptOf(lab: Lab, source: string): Promise<Swept> {
  const setup = { ttlMs: TEST_TTL_MS, deployment: "standalone", isSearch: true } as const;
  const prepared = await prepareLock(lab, lab.simulator, await loadLock(lab, source), setup);
  const tested = await withLongTtl(lab, prepared);
  const { runner, lock, profile, long } = tested;
  if (profile.hopeless) return [];
  const entries = sweepEntries(profile, lock.declaration, DEFAULT_SEED, long).filter(
    ({ plan }) => !whyCannotRun(tested, plan),
  );
  const summaries = await runner.summarise(
    lock,
    entries.map(({ plan }) => plan),
  );
  return entries.map((entry, index) => {
    const shown = (wanted: string): string[] =>
      (summaries[index]?.kinds ?? []).filter(({ blame }) => blame === wanted).map(kindKey);
    return { ...entry, isLong: entry.plan.ttlMs === long?.profile.ttlMs, bugs: shown("bug"), limits: shown("limit") };
  });
}

function* rowsOf(what: string, locks: (Sample & { swept: Swept })[]): Iterable<Row> {
  for (const first of [20, 60]) {
    const kinds = (swept: Swept, blame: "bugs" | "limits"): number =>
      new Set(swept.flatMap((entry) => entry[blame])).size;
    const share = (measure: (swept: Swept, source: string) => number): string => {
      const total = (plans: number): number =>
        locks.reduce((all, { swept, source }) => all + measure(swept.slice(0, plans), source), 0);
      return `${Math.round((100 * total(first)) / total(Infinity))}%`;
    };
    const measured = [
      `${share((swept, source) => Number(source.startsWith(MUTANTS) && kinds(swept, "bugs") > 0))} of the mutants`,
      `${share((swept) => kinds(swept, "bugs"))} of all bugs`,
      `${share((swept) => kinds(swept, "limits"))} of all limits`,
    ];
    yield { what: `first ${first} plans, ${what}`, measured: measured.join(", ") };
  }
}

export async function* measureOrder(): AsyncGenerator<Row> {
  const folder = mkdtempSync(join(tmpdir(), "locklab-order-"));
  const locks = await inLab(1, async (lab) => {
    const files = [
      ...readdirSync(MUTANTS).map((name) => join(MUTANTS, name)),
      ...LIBRARIES.map((name) => `examples/${name}.ts`),
      ...CAREFUL_LOCKS,
    ];
    const samples = [
      ...files.map((source) => ({ source, slip: basename(source, ".ts") })),
      ...(await generatedLocks(folder)),
    ];
    const measured = [];
    for (const sample of samples) measured.push({ ...sample, swept: await sweptOf(lab, sample.source) });
    return measured;
  }).finally(() => rmSync(folder, { recursive: true }));

  const ranking = rankKinds(locks.map(({ swept }) => swept));
  const head =
    "/** The kinds of plan that catch the most, the best first. `npm run bench -- order` writes this file. */";
  writeFileSync(
    TABLE,
    `${head}\nexport const RANKING: readonly string[] = [\n${ranking.map((kind) => `  "${kind}",\n`).join("")}];\n`,
  );

  const rankedWithout = (slip: string): string[] =>
    rankKinds(locks.filter((lock) => lock.slip !== slip).map(({ swept }) => swept));
  const without = new Map([...new Set(locks.map(({ slip }) => slip))].map((slip) => [slip, rankedWithout(slip)]));
  const ordered = (rankingFor: (lock: Sample) => string[]) =>
    locks.map((lock) => ({ ...lock, swept: likeliestFirst(lock.swept, rankingFor(lock)) }));
  yield* rowsOf("each family in turn", locks);
  yield* rowsOf(
    `ranked on all ${locks.length} locks`,
    ordered(() => ranking),
  );
  yield* rowsOf(
    "ranked without its slip",
    ordered((lock) => without.get(lock.slip) ?? []),
  );
}

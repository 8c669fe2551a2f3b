// LOCKLAB_LOCKS=500 tries more locks, LOCKLAB_SEED others, and LOCKLAB_LOCK=NAME the one that a failure names.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, it } from "vitest";
import * as commands from "../../../lab/commands/commands.js";
import { kindKey } from "../../../lab/model/finding.js";
import { Lab } from "../../../lab/runner/lab.js";
import { bugsOf, isSlipFound, mistakesIn } from "./mistakes.js";
import { SCENARIOS } from "./scenarios.js";
import { nameOf, sampleSpecs, specNamed } from "./specs.js";

const { LOCKLAB_LOCK, LOCKLAB_LOCKS = 8, LOCKLAB_SEED = 1, LOCKLAB_TRIALS = 300 } = process.env;
// Its grant lands on one server after its work has begun, and must not pass for a renewal.
const LATE_GRANT = "expiring-record_3x1_undeclared_silent_nothing_check-then-set";
const SPECS = LOCKLAB_LOCK
  ? LOCKLAB_LOCK.split(",").map(specNamed)
  : [...sampleSpecs(Number(LOCKLAB_LOCKS), Number(LOCKLAB_SEED)), specNamed(LATE_GRANT)];
const TTL_MS = 3000;

const lab = new Lab(1);
const folder = mkdtempSync(join(tmpdir(), "locklab-generated-"));
const totals = new Map();
const count = (what, more = 1) => totals.set(what, (totals.get(what) ?? 0) + more);

afterAll(async () => {
  await lab.close();
  rmSync(folder, { recursive: true });
  process.stdout.write(`${[...totals].map(([what, total]) => `${what}: ${total}`).join(", ")}\n`);
});

/** The lab loads each lock and scenario from a file of its own. */
function fileExporting(name, module, expression) {
  const file = join(folder, `${name}.ts`);
  const path = fileURLToPath(new URL(module, import.meta.url));
  writeFileSync(file, `import * as source from ${JSON.stringify(path)};\nexport default source.${expression};\n`);
  return file;
}

const fileOf = (spec) =>
  fileExporting(nameOf(spec), "lock/build.ts", `build("${nameOf(spec)}", ${JSON.stringify(spec)})`);
const scenarioFiles = SCENARIOS.map(({ name }, index) => fileExporting(name, "scenarios.ts", `SCENARIOS[${index}]`));

const howToRerun = (spec) =>
  `${JSON.stringify(spec)}\nLOCKLAB_LOCK=${nameOf(spec)} npx vitest run test/whole/generated\n`;

async function search(spec) {
  const searchFor = async (trials) => (await commands.test(lab, fileOf(spec), { trials, ttlMs: TTL_MS })).results[0];
  const short = await searchFor(Number(LOCKLAB_TRIALS));
  // It is a default search that must find each slip. The short one is its beginning, and mostly enough.
  return isSlipFound(spec, short) ? short : searchFor(undefined);
}

async function findingsInScenarios(spec) {
  const { results } = await commands.run(lab, scenarioFiles, [fileOf(spec)], { trials: 1, ttlMs: TTL_MS });
  // Two results that prove nothing would agree. A mistyped script rightly leaves open each scenario that blames nothing.
  const doubts = results.flatMap(({ reason }) => reason ?? []);
  const isMistyped = ["release-throws", "renewal-throws"].includes(spec.slip);
  expect(
    doubts.filter((reason) => !(isMistyped && reason.includes("one of its commands fails"))),
    howToRerun(spec),
  ).toEqual([]);
  return results.flatMap(({ scenario, findings }) =>
    findings.map((finding) => ({ kind: `${scenario}: ${kindKey(finding)}`, summary: finding.summary })),
  );
}

const missingFrom = (others, findings) => findings.filter(({ kind }) => !others.some((other) => other.kind === kind));

describe.each(SPECS.map((spec) => [nameOf(spec), spec]))("%s", (_name, spec) => {
  it("gets the verdict that it is known to deserve", async () => {
    const result = await search(spec);
    const mistakes = mistakesIn(result, spec, TTL_MS);
    count("locks");
    count("bugs", bugsOf(result).length);
    count("of unknown cause", bugsOf(result).filter(({ cause }) => cause === "unknown").length);
    for (const { kind } of mistakes) count(kind);
    expect(mistakes, howToRerun(spec)).toEqual([]);
  });

  if (spec.addition === "nothing") return;

  it("has the same checks, blames and causes without its addition", async () => {
    const added = await findingsInScenarios(spec);
    const bare = await findingsInScenarios({ ...spec, addition: "nothing" });
    const changes = { gained: missingFrom(bare, added), lost: missingFrom(added, bare) };
    count("changed by an addition", changes.gained.length + changes.lost.length > 0 ? 1 : 0);
    expect(changes, howToRerun(spec)).toEqual({ gained: [], lost: [] });
  });
});

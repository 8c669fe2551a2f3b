import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Report } from "../lab/model/report.js";
import { count } from "../lab/model/words.js";
import { packagePath } from "../lab/system/paths.js";
import { type Shape, writeLog } from "./check-logs.js";
import { scratch } from "./measure.js";
import type { Row } from "./row.js";

const PEER = { program: join(scratch, "porcupine"), gigabytes: 4, seconds: 30 };
const MILLION = 1_000_000;
const RUNS = 2;

const SHAPES: Shape[] = [
  { format: "jsonl", events: 1000, keys: 1 },
  { format: "csv", events: 1000, keys: 10, hasOverlap: true, isShuffled: true },
  { format: "csv", events: 50_000, keys: 1, hasOverlap: true },
  { format: "jsonl", events: MILLION, keys: 1 },
  { format: "jsonl", events: MILLION, keys: 1000 },
  { format: "csv", events: MILLION, keys: 1000 },
  { format: "jsonl", events: MILLION, keys: 1000, hasOverlap: true, isShuffled: true },
  { format: "csv", events: MILLION, keys: 1000, hasOverlap: true, isShuffled: true },
  { format: "csv", events: 10 * MILLION, keys: 1 },
];

interface Run {
  /** With `memory` or `time`, the peer gave up for want of that. */
  verdict: "clean" | "overlap" | "memory" | "time";
  events: number;
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

const TELL_USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

async function runLab(path: string): Promise<Run> {
  const args = ["--import", TELL_USAGE, packagePath("dist", "lab", "cli", "main.js"), "check", path];
  const ran = await execa(process.execPath, [...args, "--json", "--out", scratch], { reject: false });
  if (ran.exitCode !== 0 && ran.exitCode !== 1) throw new Error(`locklab check exited ${ran.exitCode}. ${ran.stderr}`);
  const { results }: Report = JSON.parse(ran.stdout);
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(ran.stderr);
  return {
    verdict: results[0]?.log?.overlaps ? "overlap" : "clean",
    events: results[0]?.log?.events ?? 0,
    seconds: ran.durationMs / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

async function runPeer(path: string): Promise<Run> {
  const bounds = [`-megabytes=${1000 * PEER.gigabytes}`, `-time=${PEER.seconds}s`];
  const { stdout, durationMs } = await execa(PEER.program, [...bounds, path]);
  return { ...JSON.parse(stdout), seconds: durationMs / 1000 };
}

const gaveUp = ({ verdict }: Run): boolean => verdict === "memory" || verdict === "time";

/** The quickest of a few runs, each of which must read all of the log and give the verdict that it was written for. */
async function best(run: typeof runLab, path: string, shape: Shape, runs = RUNS): Promise<Run> {
  const first = await run(path);
  if (gaveUp(first)) return first;
  if (first.events !== shape.events || first.verdict !== (shape.hasOverlap ? "overlap" : "clean"))
    throw new Error(`${run.name} says ${first.verdict} of ${first.events} events, for ${nameOf(shape)}.`);
  const other = runs > 1 ? await best(run, path, shape, runs - 1) : first;
  return other.seconds < first.seconds ? other : first;
}

function nameOf({ format, events, keys, hasOverlap, isShuffled }: Shape): string {
  const what = `\`check\`, ${count(events, "event")} in ${format === "csv" ? "CSV" : "JSON Lines"}, ${count(keys, "key")}`;
  return `${what}${isShuffled ? ", shuffled" : ""}${hasOverlap ? ", one overlap" : ""}`;
}

function figuresOf({ verdict, seconds, cpuSeconds, megabytes }: Run): string {
  if (verdict === "memory") return `stopped at its bound of ${PEER.gigabytes} GB, after ${seconds.toFixed(1)} s`;
  if (verdict === "time") return `stopped at its bound of ${PEER.seconds} s`;
  return `${seconds.toPrecision(3)} s (${cpuSeconds.toPrecision(3)} s of CPU, ${Math.round(megabytes)} MB)`;
}

async function compare(path: string, shape: Shape): Promise<Row> {
  const what = nameOf(shape);
  if (shape.events > MILLION) return { what, measured: figuresOf(await best(runLab, path, shape, 1)) };
  const [lab, peer] = [await best(runLab, path, shape), await best(runPeer, path, shape)];
  const times = (measure: "seconds" | "cpuSeconds"): string => `${(peer[measure] / lab[measure]).toPrecision(2)} ×`;
  return {
    what,
    measured: `${figuresOf(lab)}; Porcupine ${figuresOf(peer)}`,
    ratio: gaveUp(peer) ? "no verdict from Porcupine" : `${times("seconds")} Porcupine (${times("cpuSeconds")} by CPU)`,
  };
}

/** Times `locklab check` and Porcupine as whole processes on the same files. It needs Go. */
export async function* measureCheck(): AsyncGenerator<Row> {
  await execa("go", ["build", "-buildvcs=false", "-o", PEER.program], { cwd: packagePath("bench", "porcupine") });
  for (const shape of SHAPES) {
    const path = join(scratch, `log.${shape.format}`);
    writeLog(path, shape);
    yield await compare(path, shape).finally(() => rmSync(path));
  }
}

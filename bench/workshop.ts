import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execaNode } from "execa";
import { packagePath } from "../lab/system/paths.js";
import type { Catalogue, RunRequest } from "../workshop/protocol.js";
import { handOut } from "../workshop/server/grading/hand-out.js";
import { scratch } from "./measure.js";
import type { Row } from "./row.js";

const TTLS_MS = [500, 1000, 2000, 4000];
/** As fast as a dragged slider asks. */
const GAP_MS = 30;

async function answerOf(url: string, body?: object): Promise<Response> {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, body && post);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response;
}

/** All that a browser asks for before it can show the first lesson with its run. */
async function fetchFirstLesson(url: string): Promise<Catalogue> {
  const page = await (await answerOf(url)).text();
  const assets = [...page.matchAll(/(?:src|href)="([\w./-]+)"/g)].map(([, name]) => url + name);
  await Promise.all(assets.map(async (asset) => (await answerOf(asset)).text()));
  const catalogue = (await (await answerOf(`${url}api/catalogue.json`)).json()) as Catalogue;
  await (await answerOf(`${url}api/lessons/${catalogue.lessons[0]?.id}.json`)).json();
  return catalogue;
}

async function latencyOfRuns(url: string, { locks }: Catalogue): Promise<string> {
  const times: number[] = [];
  for (const { name } of locks) {
    for (const ttlMs of TTLS_MS) {
      const request: RunRequest = { lock: name, scenario: "gc-pause", ttlMs };
      const startedAt = performance.now();
      await (await answerOf(`${url}api/run`, request)).json();
      times.push(performance.now() - startedAt);
      await sleep(GAP_MS);
    }
  }
  times.sort((first, second) => first - second);
  const at = (share: number): string => `${Math.round(times[Math.ceil(share * times.length) - 1] ?? 0)} ms`;
  return `${at(0.5)} median, ${at(0.95)} at the 95th percentile`;
}

async function* measureServer(args: string[], when: string): AsyncGenerator<Row> {
  const startedAt = performance.now();
  const main = packagePath("dist", "lab", "cli", "main.js");
  const server = execaNode(main, ["workshop", ...args, "--port", "0"], { nodeOptions: [], reject: false });
  try {
    const { value: line } = await server[Symbol.asyncIterator]().next();
    const [url] = /http:\S+/.exec(line ?? "") ?? [];
    if (!url) throw new Error(`The workshop did not start. ${(await server).stderr}`);
    const catalogue = await fetchFirstLesson(url);
    const seconds = (performance.now() - startedAt) / 1000;
    yield { what: `\`workshop\`${when}: the first lesson served`, measured: `${seconds.toFixed(2)} s` };
    yield { what: `\`workshop\`${when}: a playground run, every lock`, measured: await latencyOfRuns(url, catalogue) };
  } finally {
    server.kill();
  }
}

export async function* measureWorkshop(): AsyncGenerator<Row> {
  yield* measureServer([], "");
  const folder = join(scratch, "exercises");
  handOut(folder);
  yield* measureServer([folder], ", with exercises being graded");
}

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "../../../lab/logs/check.js";
import type { LogOptions } from "../../../lab/logs/options.js";
import { scratchFolder } from "../../support/cli.js";

export type Files = Record<string, string | Buffer>;

export function folderWith(files: Files): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** The result of checking these files, with paths cut down to their names. */
export async function checked(files: Files, options: LogOptions = {}) {
  const folder = folderWith(files);
  const { results } = await check(
    Object.keys(files).map((name) => join(folder, name)),
    options,
  );
  const result: (typeof results)[number] = JSON.parse(JSON.stringify(results[0]).replaceAll(`${folder}/`, ""));
  return { ...result, causes: result.findings.map(({ cause }) => cause), remarked: result.remarks?.join("\n") };
}

/** A CSV log from steps such as `A+0` and `A-10`: a client, an acquire or a release, a time, and `#token` or `@trace`. */
export function logOf(steps: string): Files {
  const rows = steps.split(" ").map((step) => {
    const [, client, sign, time, token = "", trace = ""] = /^(\w+)([+-])(\d+)(?:#(\w+))?(?:@(\w+))?$/.exec(step) ?? [];
    return [time, client, sign === "+" ? "acquired" : "released", token, trace].join(",");
  });
  return { "log.csv": ["time,client,event,token,trace", ...rows].join("\n") };
}

/** Rows a second apart, from steps such as `A:acquired#7`: a client, an event word, and a token. */
export const recordsOf = (steps: string) =>
  steps.split(" ").map((step, index) => {
    const [client, event, token] = step.split(/[:#]/);
    const time = new Date(Date.UTC(2025, 1, 1, 8, 0, index, 250)).toISOString();
    return { time, client, event, key: "seats", ...(token && { token: Number(token) }) };
  });

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect } from "vitest";
import { scratchFolder } from "./cli.js";

function placeFor(folder: string, name: string): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

/** A user's project in a temporary folder. `links` maps a path in it to a folder, which counts from the repository. */
export function project(files: Record<string, string>, links: Record<string, string> = {}): string {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(placeFor(folder, name), text);
  for (const [name, target] of Object.entries(links)) symlinkSync(resolve(target), placeFor(folder, name), "junction");
  return folder;
}

/** Gives a few trials to the `checkLock` of a test that `init` wrote. Other tests run its lock's whole search. */
export function boundSearchIn(testFile: string): void {
  const [source, call] = [readFileSync(testFile, "utf8"), /(await checkLock\(.*)\);/];
  expect(source).toMatch(call);
  writeFileSync(testFile, source.replace(call, "$1, { trials: 5 });"));
}

/** Code to run at each stage of a lock's life. */
export interface Extras {
  atImport?: string;
  inConnect?: string;
  inCall?: string;
  /** The arguments of `new Redis`. */
  client?: string;
}

/** A project whose `lock.ts` is a sound lock, but for the extras. */
export function projectWithLock({ atImport = "", inConnect = "", inCall = "", client = "servers[0]" }: Extras): string {
  const source = `
    import fs from "node:fs";
    import net from "node:net";
    import { Redis } from "ioredis";
    import { createClient } from "redis";
    const RELEASE = 'if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end';
    ${atImport};
    export default {
      name: "mine",
      async connect({ servers, ttlMs, waitMs }) {
        const redis = new Redis(${client}).on("error", () => {});
        ${inConnect};
        return {
          async withLock(key, work) {
            ${inCall};
            const owner = crypto.randomUUID();
            for (let waited = 0; !(await redis.set(key, owner, "PX", ttlMs, "NX")); waited += 50) {
              if (waited > waitMs) return;
              await new Promise((resolve) => setTimeout(resolve, 50));
            }
            await work().finally(() => redis.eval(RELEASE, 1, key, owner));
          },
          close: () => redis.disconnect(),
        };
      },
    };`;
  return project({ "lock.ts": source }, { node_modules: "node_modules" });
}

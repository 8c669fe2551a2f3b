import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { judge } from "../../../lab/judge/judge.js";
import { prepareLock } from "../../../lab/learn/lock-under-test.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { Lab } from "../../../lab/runner/lab.js";
import { project } from "../../support/project.js";

export const TTL = 1000;

export const RELEASE = `'if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0'`;

/** A line of a test's lock is named by the comment that ends it, as in `// take`. */
export function labelOf(source) {
  if (!source || !existsSync(source.file)) return undefined;
  return /\/\/ ([\w-]+)\s*$/.exec(readFileSync(source.file, "utf8").split("\n")[source.line - 1])?.[1];
}

export function useTracing() {
  const lab = new Lab(1);
  afterAll(() => lab.close());

  async function load(files, { entry = "lock.ts", links = { node_modules: "node_modules" }, engine = "sim" } = {}) {
    const lock = await loadLock(lab, join(project(files, links), entry), {}, true);
    return prepareLock(lab, await lab.runner(engine), lock, { ttlMs: TTL, deployment: "standalone" });
  }

  async function trace({ runner, lock }, clients, faults = []) {
    const plan = { seed: 1, ttlMs: TTL, waitMs: 3 * TTL, clients, faults };
    const history = await runner.trace(lock, plan);
    const { sites, events } = history.trace;
    const commands = history.events.filter(({ type, client }) => type === "command" && client === "A");
    const sent = commands.map(
      ({ args, request }) => `${args[0].toUpperCase()} ${labelOf(sites[events[request]?.site]?.source)}`,
    );
    return { plan, history, sent, findings: judge(history, lock.declaration).findings() };
  }

  return { load, trace };
}

/** A lock whose release is a plain DEL, with these lines before it and in each call. */
export const deletingLock = (head = "", inCall = "") => `import { Redis } from "ioredis";
${head}
export default {
  name: "mine",
  connect({ servers, ttlMs }) {
    const redis = new Redis(servers[0]).on("error", () => {});
    return {
      async withLock(key, work) {
        ${inCall}
        for (let tries = 0; !(await redis.set(key, "x", "PX", ttlMs, "NX")); tries++) { // take
          if (tries > 50) return;
          await new Promise((resolve) => setTimeout(resolve, 50));
        }
        try {
          await work(); // work
        } finally {
          await redis.del(key); // give
        }
      },
      close: () => redis.disconnect(),
    };
  },
};`;

import { readFileSync } from "node:fs";
import { execa } from "execa";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { describeWithDocker, docker } from "../../../../support/docker.js";

const PATIENCE = { timeout: 90_000, interval: 1000 };
const PROJECT = `locklab-test-${process.pid}`;
const SERVICES = 11;

async function compose(...args: string[]): Promise<string> {
  const hasPlugin = !(await execa("docker", ["compose", "version"], { reject: false })).failed;
  const [program, ...first] = hasPlugin ? (["docker", "compose"] as const) : (["docker-compose"] as const);
  return (await execa(program, [...first, "-p", PROJECT, ...args])).stdout;
}

const column = (name: string): Promise<string[]> =>
  docker("ps", "--filter", `label=com.docker.compose.project=${PROJECT}`, "--format", `{{.${name}}}`);

/** Each command of the page's console blocks, and what the page says that it prints. */
function walkThrough() {
  const steps = readFileSync("docs/docker.md", "utf8").matchAll(/^\$ docker compose exec (.*)\n((?:[^$`].*\n)+)/gm);
  return [...steps].map(([, line = "", output = ""]) => ({
    // With no terminal, redis-cli must be told to print as it does on one.
    args: line.replace(/ +#.*/, "").replace("redis-cli", "redis-cli --no-raw").split(" "),
    repeats: line.endsWith("# repeat until"),
    output: output.trim(),
  }));
}

describeWithDocker("the standing lab", () => {
  beforeAll(async () => void (await compose("up", "--detach")), 180_000);
  afterAll(async () => void (await compose("down", "--volumes", "--timeout", "0")), 180_000);

  it("comes up healthy, and is published on loopback only", async () => {
    await expect
      .poll(() => column("Status"), PATIENCE)
      .toEqual(Array(SERVICES).fill(expect.stringContaining("(healthy)")));
    const hosts = (await column("Ports")).join(" ").match(/\S+(?=:[\d-]+->)/g);
    expect(new Set(hosts)).toEqual(new Set(["127.0.0.1"]));
  });

  it("serves the host: the master that the Sentinels name, and each node through its proxy", async () => {
    const master = new Redis({ sentinels: [{ host: "127.0.0.1", port: 26401 }], name: "mymaster" });
    const nodes = [6511, 6512, 6513, 6514, 6515].map((port) => new Redis(port, "127.0.0.1"));
    for (const client of [master, ...nodes]) onTestFinished(() => client.disconnect());
    expect(await Promise.all([master, ...nodes].map((client) => client.incr("visits")))).toEqual([1, 1, 1, 1, 1, 1]);
  });

  it("loses a lock to a failover, as the docs say", async () => {
    const steps = walkThrough();
    expect(steps).toHaveLength(8);
    for (const { args, repeats, output } of steps) {
      const run = () => compose("exec", "-T", ...args);
      if (repeats) await expect.poll(run, PATIENCE).toBe(output);
      else expect(await run(), args.join(" ")).toBe(output);
    }
  });
});

it("pins the same images as the Dockerfile and the docs", () => {
  const pins = [...readFileSync("docker-compose.yml", "utf8").matchAll(/\$\{(\w+):-(\S+)\}/g)];
  expect(pins).toHaveLength(2);
  for (const [, variable, image] of pins) {
    expect(readFileSync("Dockerfile", "utf8")).toContain(`ARG ${variable}=${image}\n`);
    expect(readFileSync("docs/docker.md", "utf8")).toContain(`\`${image}\``);
  }
});

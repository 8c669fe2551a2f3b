import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { FakeClock } from "../../../../../lab/system/fake-clock.js";
import { canJumpClocks, findLibfaketime } from "../../../../../lab/system/programs.js";
import { expectOneLine, locklab, noDocker, scratchFolder } from "../../../../support/cli.js";
import { describeWithDocker, docker } from "../../../../support/docker.js";

const CALM = ["run", "calm", "--lock", "set-nx-lua", "--engine", "docker"];
const NO_PROGRAMS = {
  LOCKLAB_REDIS_SERVER: "/nowhere",
  LOCKLAB_TOXIPROXY: "/nowhere",
  LOCKLAB_LIBFAKETIME: "/nowhere",
};

async function emptyRegistry() {
  const requests: unknown[] = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

it("says in one line that Docker does not answer", async () => {
  expectOneLine(await locklab(CALM, { env: noDocker() }), /Docker does not answer at .*DOCKER_HOST/);
});

it("says in one line how to get Testcontainers", async () => {
  const copy = scratchFolder();
  for (const name of ["package.json", "dist", "locks", "scenarios"])
    cpSync(name, join(copy, name), { recursive: true });
  mkdirSync(join(copy, "node_modules"));
  for (const name of readdirSync("node_modules").filter((name) => name !== "testcontainers")) {
    symlinkSync(resolve("node_modules", name), join(copy, "node_modules", name));
  }
  const options = { cwd: copy, env: noDocker(), nodeOptions: [], reject: false };
  expectOneLine(await execaNode("dist/lab/cli/main.js", CALM, options), /not installed.*testcontainers@12\.0\.1/);
});

describeWithDocker("commands on docker, with no server program on this machine", () => {
  it("says in one line that an image cannot be had", async () => {
    const image = `${(await emptyRegistry()).host}/redis:7`;
    const result = await locklab(CALM, { env: { LOCKLAB_REDIS_IMAGE: image } });
    expectOneLine(result, /The image 127\.0\.0\.1:\d+\/redis:7 cannot be had.*LOCKLAB_REDIS_IMAGE/);
  });

  it("doctor is content", async () => {
    const { exitCode, report } = await locklab(["doctor", "--json"], { env: NO_PROGRAMS });
    expect(report.engines).toEqual({ sim: true, real: false, docker: true });
    expect(exitCode).toBe(0);
  });

  it("takes Docker Hub's images from a mirror, and looks there for no other", async () => {
    const { host, requests } = await emptyRegistry();
    const prefix = `${host}/hub/`;
    // Only the mirror has these names, so a build from the bare ones would fail.
    const names = { LOCKLAB_REDIS_IMAGE: "mirrored-redis:8", LOCKLAB_NODE_IMAGE: "mirrored-node:24" };
    for (const { variable, name } of (await locklab(["doctor", "--json"])).report.docker.images) {
      if (!(variable in names)) continue;
      await docker("tag", name, prefix + names[variable]);
      onTestFinished(async () => void (await docker("rmi", prefix + names[variable])));
    }
    const env = { ...names, TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX: prefix };
    expect(await locklab(CALM, { env })).toMatchObject({ exitCode: 0 });
    expect(requests).toEqual([]);
  });

  it("a row of the suite has its expected outcomes", async () => {
    const args = ["run", "gc-pause", "--lock", "watchdog", "--lock", "fenced", "--engine", "docker", "--json"];
    const { exitCode, report } = await locklab(args, { env: NO_PROGRAMS });
    expect(report.results).toMatchObject(Array(2).fill({ engine: "docker", verdict: "violated" }));
    expect(exitCode).toBe(0);
  });

  it.runIf(canJumpClocks())("a lease runs out on time when the container's clock is an hour behind", async () => {
    const labsClock = new FakeClock(findLibfaketime().path, scratchFolder());
    labsClock.jump(3_600_000);
    const args = ["run", "slow-work", "--lock", "set-nx-lua", "--engine", "docker", "--json"];
    const { exitCode, report } = await locklab(args, { env: labsClock.env });
    expect(report.results[0].findings).toContainEqual(
      expect.objectContaining({ check: "overlap", cause: "slow-work" }),
    );
    expect(exitCode).toBe(0);
  });

  it("a simulated finding is confirmed", async () => {
    const args = ["run", "gc-pause", "--lock", "fenced", "--confirm-on", "docker", "--json"];
    const { report } = await locklab(args, { env: NO_PROGRAMS });
    expect(report.results).toMatchObject([{ engine: "sim", findings: [{ check: "overlap", confirmed: true }] }]);
  });
});

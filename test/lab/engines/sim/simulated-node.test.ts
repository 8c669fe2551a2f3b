import { expect, it } from "vitest";
import { locklab } from "../../../support/cli.js";
import { projectWithLock } from "../../../support/project.js";

const PING = `
  const socket = net.connect(servers[0]);
  assert.equal(socket.readyState, "opening");
  await once(socket, "connect");
  socket.write("*1\\r\\n$4\\r\\nPING\\r\\n");`;

it.each([
  [
    "a socket's state",
    `${PING} assert.deepEqual([socket.readyState, socket.pending], ["open", false]);
    await new Promise((resolve) => socket.end(resolve))`,
  ],
  [
    "a paused socket",
    `${PING} socket.pause().on("data", () => assert(!socket.isPaused()));
    await sleep(50); socket.resume(); await once(socket, "data")`,
  ],
  ["a socket that is read late", `${PING} await sleep(50); await once(socket, "data")`],
  [
    "a socket that is iterated",
    `${PING} for await (const data of socket) { assert.equal(String(data), "+PONG\\r\\n"); break }`,
  ],
  ["a socket that is piped", `${PING} await once(socket.pipe(new PassThrough()), "data")`],
  [
    "flat() on any array",
    `const plain = [1, "a"];
    assert.notEqual(plain.flat(), plain);
    assert.deepEqual([plain.flat(), [1, , undefined].flat(), [1, [[2]]].flat(), [1, [[2]]].flat(2)],
      [plain, [1, undefined], [1, [2]], [1, 2]]);
    assert.deepEqual(Object.keys(Array.prototype), [])`,
  ],
  [
    "NestJS's container",
    `const { NestFactory } = await import("@nestjs/core");
    const { Module } = await import("@nestjs/common");
    class App {}
    Module({ providers: [{ provide: "redis", useValue: redis }] })(App);
    assert.equal((await NestFactory.createApplicationContext(App, { logger: false })).get("redis"), redis)`,
  ],
])("a simulated client can use %s", async (_, inConnect) => {
  const atImport = `
    import assert from "node:assert";
    import { once } from "node:events";
    import { PassThrough } from "node:stream";
    import { setTimeout as sleep } from "node:timers/promises"`;
  const cwd = projectWithLock({ atImport, inConnect });
  const { report } = await locklab(["run", "calm", "--lock", "lock.ts", "--json"], { cwd });
  expect(report.error ?? report.results[0].reason ?? report.results[0].verdict).toBe("held");
});

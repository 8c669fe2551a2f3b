import { cpSync } from "node:fs";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { readGreeting, readLine } from "../../../../../../lab/engines/real/clients/exec/protocol.js";
import { scratchFolder } from "../../../../../support/cli.js";
import { describeWithPrograms } from "../../../../../support/real-servers.js";

const TEXT = 'a "b" \\ / \t\n\u0001 é 鍵 🔒';
const QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
const JAVA = `javac -J${QUICK_JVM.join(" -J")} *.java && exec java ${QUICK_JVM.join(" ")} Adapter`;

/** Starts an adapter on its kit, and plays the lab. */
function start(command: string) {
  const cwd = scratchFolder();
  for (const from of ["templates/kits", `${import.meta.dirname}/adapters`]) cpSync(from, cwd, { recursive: true });
  const program = execa("sh", ["-c", command], { cwd, reject: false, env: { LC_ALL: "C" } });
  onTestFinished(() => void program.kill());
  const lines = program.iterable();
  const text = async () => (await lines.next()).value ?? expect.fail((await program).stderr);
  const next = async () => readLine(await text(), String);
  const ask = (...orders) => {
    program.stdin.write(orders.map((order) => `${JSON.stringify(order)}\n`).join(""));
    return next();
  };
  return { program, text, next, ask };
}

const connect = (client, env = {}) => {
  const servers = [{ host: "127.0.0.1", port: 7 }];
  return { type: "connect", client, servers, env, ttlMs: 30, waitMs: 90, deployment: "sentinel", masterName: "m" };
};
const acquire = (call, key, more = {}) => ({ type: "acquire", client: 0, call, thread: 0, key, alsoKeys: [], ...more });
const release = (call, more = {}) => ({ ...acquire(call, ""), type: "release", threw: false, ...more });
const cancel = (call) => ({ type: "cancel", call });
const PING = { type: "ping" };

for (const [name, needs, command, cancelled] of [
  ["Python", "python3", "exec python3 threads.py"],
  ["asyncio", "python3", "exec python3 tasks.py", /CancelledError/],
  ["Go", "go", "go build -buildvcs=false -o adapter . && exec ./adapter", /context canceled/],
  ["Java", "javac", JAVA, /InterruptedException/],
]) {
  describeWithPrograms([needs], `the kit for ${name}`, () => {
    it("speaks the whole protocol", async () => {
      const { program, text, next, ask } = start(command);
      const answers = async (order, line) => expect(await ask(...[order].flat())).toMatchObject(line);
      const endsWell = async (order, call) =>
        expect({ error: null, ...(await ask(...[order].flat())) }).toEqual({ type: "done", call, error: null });
      const declaration = { name: "é\n", multi: true, cancels: Boolean(cancelled) };
      expect(readGreeting(await text(), String)).toMatchObject({ manyClients: true, declaration });

      await answers(connect(0), { type: "connected", client: 0 });
      await answers(connect(1, { REFUSE: TEXT }), { client: 1, error: expect.stringContaining(TEXT) });
      await answers([connect(2, { HANG: "" }), PING], { type: "pong", clock: expect.any(Number), invalid: [] });

      const outer = await ask(acquire(0, "k", { alsoKeys: [TEXT] }));
      expect(outer).toMatchObject({ token: "4611686018427387905", sequencer: { key: `7 30 90 sentinel m ${TEXT}` } });
      await answers(acquire(1, "k"), { call: 1, sequencer: { value: outer.sequencer.value } });
      expect((await ask(acquire(2, "k", { thread: 1 }))).sequencer.value).not.toBe(outer.sequencer.value);
      await endsWell(release(1), 1);
      await answers(release(0, { threw: true }), { call: 0, error: expect.stringContaining("saw the failure") });
      await answers(acquire(3, "busy"), { type: "done", call: 3 });

      await answers(acquire(4, "invalid"), { call: 4, signs: true });
      await answers(PING, { invalid: [4] });
      await endsWell(release(4), 4);
      await answers(PING, { invalid: [] });
      await answers(acquire(5, "lost"), { call: 5, signs: true });
      expect(await next()).toEqual({ type: "lost", call: 5 });
      await endsWell(release(5), 5);

      if (cancelled) {
        const error = expect.stringMatching(cancelled);
        await answers([acquire(6, "wait"), cancel(6)], { type: "done", call: 6, error });
        await answers([acquire(7, "too-late"), cancel(7)], { type: "acquired", call: 7 });
        await endsWell([cancel(6), cancel(7), release(7)], 7);
        await answers(acquire(8, "slow-release"), { type: "acquired", call: 8 });
        await answers([release(8), cancel(8)], { type: "done", call: 8, error });
      }

      // It has two nested holders and a waiter as it closes.
      await answers(acquire(9, "invalid", { thread: 1 }), { type: "acquired", call: 9 });
      await answers([acquire(10, "wait"), { type: "close", client: 0 }], { type: "closed", client: 0 });
      await answers(PING, { type: "pong", invalid: [] });

      program.stdin.end();
      expect(await program).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/^(chatter\s*)+$/) });
    });
  });
}

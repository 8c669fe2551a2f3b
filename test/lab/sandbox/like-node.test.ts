import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { execaNode } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { FIRST_PID } from "../../../lab/engines/sim/sim-world.js";
import { locklab } from "../../support/cli.js";
import { project, projectWithLock } from "../../support/project.js";
import { print, useSimulator } from "../../support/simulate.js";

const { inspect, printedBy } = useSimulator();

const IMPORTS = `
  import { AsyncLocalStorage } from "node:async_hooks";
  import { randomBytes } from "node:crypto";
  import { once } from "node:events";
  import * as files from "node:fs/promises";
  import * as promises from "node:timers/promises";
  import { text } from "node:stream/consumers";
  import { promisify } from "node:util";`;

/** What this Node itself makes of the code, with a server that answers PING. */
async function printedByNode(code: string): Promise<unknown> {
  const server = createServer((socket) => socket.on("data", () => socket.write("+PONG\r\n")).on("error", () => {}));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const head = `import fs from "node:fs"; import net from "node:net"; ${IMPORTS}
    const servers = [{ ...${JSON.stringify(server.address())}, family: 4, host: "127.0.0.1" }];`;
  const folder = project({ "main.mjs": `${head} setInterval(() => {}, 1000); ${code}; process.exit()` });
  return JSON.parse((await execaNode(join(folder, "main.mjs"), { nodeOptions: [] })).stdout);
}

describe("an AsyncLocalStorage has the store that it has in Node", () => {
  const DIAL = 'const socket = within("dial", () => net.connect(servers[0])); await once(socket, "connect");';
  const PING = String.raw`"*1\r\n$4\r\nPING\r\n"`;
  it.each([
    ["a timeout", 'within("set", () => setTimeout(look, 1))'],
    ["a timeout that was set outside", 'setTimeout(look, 1); within("other", () => setTimeout(() => {}, 1))'],
    ["an interval", 'let n = 0; within("set", () => setInterval(() => ++n === 3 && look(), 1))'],
    ["an immediate", 'within("set", () => setImmediate(look))'],
    [
      "a refreshed timer",
      'const timer = within("set", () => setTimeout(look, 1)); within("refresh", () => timer.refresh())',
    ],
    [
      "a timer that is refreshed after it ran",
      `let ran; const timer = within("set", () => setTimeout(() => (ran ? look() : (ran = true)), 1));
      await promises.setTimeout(5); within("refresh", () => timer.refresh())`,
    ],
    ["a timer after enterWith", 'setImmediate(() => { storage.enterWith("entered"); setTimeout(look, 1) })'],
    ["a timer beside enterWith", 'setImmediate(() => storage.enterWith("entered")); setImmediate(look)'],
    ["a promised timeout", 'within("set", () => promises.setTimeout(1).then(look))'],
    ["a promised immediate", 'within("set", () => promises.setImmediate().then(look))'],
    [
      "a promised interval",
      'within("set", async () => { for await (const _ of promises.setInterval(1)) return look() })',
    ],
    [
      "a signal's timeout",
      'const signal = within("set", () => AbortSignal.timeout(1)); within("listen", () => (signal.onabort = look))',
    ],
    ["a callback for random bytes", 'within("ask", () => randomBytes(1, look))'],
    ["a callback for a file", 'within("ask", () => fs.stat(".", look))'],
    ["a socket's connect", 'within("dial", () => net.connect(servers[0], look))'],
    ["a socket's data", `${DIAL} within("use", () => socket.on("data", look).write(${PING}))`],
    ["a socket's write", `${DIAL} within("use", () => socket.write(${PING}, look))`],
    ["a socket's timeout", `${DIAL} within("use", () => socket.setTimeout(1, look))`],
    ["a socket's error", `${DIAL} within("use", () => socket.on("error", look).destroy(new Error()))`],
    ["a socket's close", `${DIAL} within("use", () => socket.on("close", look).destroy())`],
    [
      "the close of an older socket",
      'const socket = net.connect(servers[0]); await once(socket, "connect"); within("use", () => socket.on("close", look).destroy())',
    ],
  ])("in %s", async (_, code) => {
    const inCall = print(`
      const storage = new AsyncLocalStorage();
      const within = (store, run) => storage.run(store, run);
      let look;
      const seen = new Promise((resolve) => { look = () => resolve(storage.getStore() ?? "none") });
      ${code};
      return seen`);
    expect(await printedBy({ atImport: IMPORTS, inCall })).toBe(await printedByNode(inCall));
  });
});

it.each(["setTimeout", "setInterval", "setImmediate"])("`using` ends what %s began", async (name) => {
  const inCall = print(`
    const ran = [];
    { using timer = ${name}(() => ran.push("disposed"), 1); }
    { using timer = ${name}(() => ran.push("kept"), 100); await promises.setTimeout(150); }
    return ran`);
  expect(await printedBy({ atImport: IMPORTS, inCall })).toEqual(["kept"]);
});

it("a formatter of stacks can find the file that called it", async () => {
  const inCall = print(`
    const { prepareStackTrace } = Error;
    Error.prepareStackTrace = (_, frames) => frames;
    const frames = new Error().stack;
    Error.prepareStackTrace = prepareStackTrace;
    return frames[0].getFileName()`);
  expect(await printedBy({ inCall })).toMatch(/lock\.ts$/);
});

it("`await using` closes a socket", async () => {
  const inCall = print("let kept; { await using socket = (kept = net.connect(servers[0])); } return kept.destroyed");
  expect(await printedBy({ inCall })).toBe(true);
});

describe("an import gets from a file what it gets in Node", () => {
  it.each([
    ["a promised read", 'return files.readFile(a, "utf8")'],
    ["a callback", 'return promisify(fs.readFile)(a, "utf8")'],
    [
      "a missing file",
      "return Promise.all([files.stat, promisify(fs.open)].map((call) => call(b).catch(({ code }) => code)))",
    ],
    ["a close with no callback", "fs.close(fs.openSync(a)); return true"],
    ["exists", "return [await promisify(fs.exists)(a), await new Promise((resolve) => fs.exists(b, resolve))]"],
    ["a real path", "return (await promisify(fs.realpath.native)(a)) === (await files.realpath(a))"],
    [
      "each form of read",
      `const fd = await promisify(fs.open)(a), read = promisify(fs.read), two = () => Buffer.alloc(2);
      const all = [await read(fd, two(), 0, 2, 1), await read(fd, two()), await read(fd, { buffer: two() }), await read(fd)];
      return all.map(({ bytesRead, buffer }) => buffer.toString("utf8", 0, bytesRead))`,
    ],
    [
      "a handle",
      `const handle = await files.open(a, "r+");
      const results = [await handle.write("1", 0), await handle.read(Buffer.alloc(2), 0, 2, 0), (await handle.stat()).size];
      await handle.truncate(5); await handle.sync();
      results.push(await files.readFile(handle, "utf8"));
      await handle.close();
      return [...results, handle.fd]`,
    ],
    [
      "a handle's lines",
      "const lines = []; for await (const line of (await files.open(a)).readLines()) lines.push(line); return lines",
    ],
    ["streams", 'await once(fs.createWriteStream(b).end("streamed"), "close"); return text(fs.createReadStream(b))'],
    [
      "writes",
      `await files.mkdir(b); await files.writeFile(b + "/c", ["1", "2"]); await files.appendFile(b + "/c", "3");
      await files.copyFile(b + "/c", a); await files.rm(b, { recursive: true });
      return [await files.readFile(a, "utf8"), await files.readdir(folder)]`,
    ],
    [
      "a directory",
      "const names = []; for await (const { name } of await files.opendir(folder)) names.push(name); return names",
    ],
    ["a glob", 'return files.glob ? Array.fromAsync(files.glob("*", { cwd: folder })) : null'],
  ])("through %s", async (_, body) => {
    const code = () => {
      const folder = JSON.stringify(project({ a: "one\ntwo\n" }));
      return print(`const folder = ${folder}, a = folder + "/a", b = folder + "/b"; ${body}`);
    };
    // The lab adds a client of its own, which imports the file again.
    const inFirstClient = (first: string) => `if (process.pid === ${FIRST_PID}) { ${first} }`;
    expect(await printedBy({ atImport: IMPORTS + inFirstClient(code()) })).toEqual(await printedByNode(code()));
  });

  it("and its trial repeats", async () => {
    const atImport = `${IMPORTS} await Promise.all([text(fs.createReadStream("package.json")), files.open("package.json").then((file) => file.close())])`;
    const { history } = await inspect({ atImport });
    expect(history.problem).toBeUndefined();
    expect((await inspect({ atImport })).history).toEqual(history);
  });
});

it("gives a verdict on a lock that imports BullMQ", async () => {
  const cwd = projectWithLock({ atImport: 'import { Queue } from "bullmq"', inConnect: "if (!Queue) return" });
  const { report } = await locklab(["run", "calm", "--lock", "lock.ts", "--json"], { cwd });
  expect(report.error ?? report.results[0].reason ?? report.results[0].verdict).toBe("held");
});

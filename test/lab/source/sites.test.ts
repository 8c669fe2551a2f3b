import { isAbsolute } from "node:path";
import { transformSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { after, afterCommand, client, delay, errorReply, reset, workThrows } from "../../../lab/model/verbs.js";
import { deletingLock, labelOf, RELEASE, TTL, useTracing } from "./support.js";

const { load, trace } = useTracing();

const ONE_CALL = [client("A", { holdMs: 10 })];
const LATE_RELEASE = [
  client("A", { holdMs: 1.5 * TTL }),
  client("B", { holdMs: 0.8 * TTL, start: after("A", "enter") }),
];
const IOREDIS = { "node_modules/ioredis": "node_modules/ioredis" };
const textsOf = ({ story }) => story.map(({ text }) => text);

describe("a command's site", () => {
  it.each([
    ["a plain file", deletingLock(), "lock.ts"],
    ["a file from Windows", `\uFEFF${deletingLock().replaceAll("\n", "\r\n")}`, "lock.ts"],
    ["a path with spaces, a percent sign and an accent", deletingLock(), "mes verrous 100%/clé #1.ts"],
    [
      "a TypeScript file that asks where it is",
      deletingLock("type Unused = {\n a: 1;\n};\nvoid import.meta.url;"),
      "lock.ts",
    ],
    ["a JavaScript file that asks where it is", deletingLock("\n\n// ...\nvoid import.meta.url;"), "lock.mjs"],
    ["a file that keeps a global", deletingLock("\n\nglobalThis.counter = 0;", "counter++;"), "lock.ts"],
  ])("is its line in %s", async (_, source, entry) => {
    const { findings, sent } = await trace(await load({ [entry]: source }, { entry }), LATE_RELEASE);
    const bug = findings.find(({ check }) => check === "foreign-release");
    expect(sent).toEqual(["SET take", "DEL give"]);
    expect(labelOf(bug.source)).toBe("give");
    expect(isAbsolute(bug.source.file)).toBe(false);
    expect(bug.code.lines[bug.source.line - bug.code.from]).toBe("          await redis.del(key); // give");
    expect(bug.story.flatMap(({ source }) => labelOf(source) ?? [])).toEqual(["take", "take", "give"]);
  });

  it.each(["redis4", "redis", "redis6"])("is where %s was called, though it writes a batch later", async (name) => {
    const lock = `import { createClient } from "${name}";
      export default { name: "mine", async connect({ servers: [socket], ttlMs }) {
        const redis = await createClient({ socket }).on("error", () => {}).connect();
        return { close: () => redis.disconnect(), async withLock(key, work) {
          const [, granted] = await Promise.all([
            redis.incr("tries"), // count
            redis.sendCommand(["SET", key, "x", "NX", "PX", String(ttlMs)]), // take
            redis.incr("calls"), // count-again
          ]);
          if (!granted) return;
          await work();
          await redis.multi().del(key).exec(); // give
        } };
      } };`;
    const { sent } = await trace(await load({ "lock.ts": lock }), ONE_CALL);
    expect(sent).toEqual(["INCR count", "SET take", "INCR count-again", "MULTI give", "DEL give", "EXEC give"]);
  });

  it("is where ioredis was called, for a command that waits for a new connection or in an automatic pipeline", async () => {
    const lock = deletingLock().replace("servers[0]", "{ ...servers[0], enableAutoPipelining: true }");
    const { sent } = await trace(await load({ "lock.ts": lock }), ONE_CALL, [
      reset({ client: "A", when: after("A", "enter") }),
    ]);
    expect(sent).toEqual(["SET take", "DEL give"]);
  });

  it("is the write, for a lock that speaks the protocol itself", async () => {
    const lock = `import { once } from "node:events";
      import net from "node:net";
      const resp = (...words) => words.reduce((text, word) => text + "$" + word.length + "\\r\\n" + word + "\\r\\n", "*" + words.length + "\\r\\n");
      export default { name: "mine", connect({ servers, ttlMs }) {
        const socket = net.connect(servers[0]);
        return { close: () => socket.destroy(), async withLock(key, work) {
          socket.write(resp("SET", key, "x", "NX", "PX", String(ttlMs))); // take
          if (String(await once(socket, "data"))[0] !== "+") return;
          await work();
          socket.write(resp("DEL", key)); // give
          await once(socket, "data");
        } };
      } };`;
    expect((await trace(await load({ "lock.ts": lock }), ONE_CALL)).sent).toEqual(["SET take", "DEL give"]);
  });

  it("leaves the trial as it would be with no trace", async () => {
    const tested = await load({ "lock.ts": deletingLock() });
    const { plan, history } = await trace(tested, LATE_RELEASE, [reset({ client: "B", when: afterCommand("B") })]);
    const untraced = await tested.runner.run(tested.lock, plan);
    expect(history.events.map(({ request: _, ...event }) => event)).toEqual(untraced.events);
  });
});

describe("a finding in a library", () => {
  const LIBRARY = `interface Client {
      eval(...args: unknown[]): Promise<unknown>;
    }
    function script(redis: Client, text: string, ...args: unknown[]) {
      return redis.eval(text, 1, ...args); // helper
    }
    export async function take(redis: Client, key: string, ms: number) {
      return script(redis, 'return redis.call("SET", KEYS[1], "x", "NX", "PX", ARGV[1])', key, ms); // library-take
    }
    export async function give(redis: Client, key: string) {
      await script(redis, 'return redis.call("DEL", KEYS[1])', key); // library-give
    }`;
  const lock = deletingLock('import { give, take } from "lib";')
    .replace('redis.set(key, "x", "PX", ttlMs, "NX")', "take(redis, key, ttlMs)")
    .replace("redis.del(key)", "give(redis, key)");
  const compiled = (options) =>
    transformSync(LIBRARY, { loader: "ts", format: "cjs", sourcefile: "../src/index.ts", ...options });

  async function bugWith(options, withSource) {
    const { code, map } = compiled({ sourcemap: "external", ...options });
    const files = {
      "lock.ts": lock,
      "node_modules/lib/package.json": '{ "name": "lib", "version": "1.0.0", "main": "dist/index.js" }',
      "node_modules/lib/dist/index.js": `${code}//# sourceMappingURL=index.js.map\n`,
      "node_modules/lib/dist/index.js.map": options.sourceRoot === "" ? "{ damaged" : map,
      ...(withSource && { "node_modules/lib/src/index.ts": LIBRARY }),
    };
    const { findings } = await trace(await load(files, { links: IOREDIS }), LATE_RELEASE);
    return findings.find(({ check }) => check === "foreign-release");
  }

  it("goes through its map, past a helper that sends every script, and names the user's call", async () => {
    const bug = await bugWith({ minify: true, sourcesContent: false }, true);
    expect(labelOf(bug.story.at(-1).source)).toBe("helper");
    expect(labelOf(bug.source)).toBe("library-give");
    expect(labelOf(bug.code.calledFrom)).toBe("give");
  });

  it("is at the call of a helper that sends its command only on a second try, and not where that is awaited", async () => {
    const helper = `async function script(redis, text, ...args) {
      try { return await redis.evalsha("0".repeat(39) + text.length % 10, 1, ...args); } catch { return await redis.eval(text, 1, ...args); }
    }`;
    const source = deletingLock(helper)
      .replace(
        'redis.set(key, "x", "PX", ttlMs, "NX")',
        `script(redis, 'return redis.call("SET", KEYS[1], "x", "NX", "PX", 1000)', key)`,
      )
      .replace(
        "await redis.del(key); // give",
        `const all = [redis].map((one) => script(one, 'return redis.call("DEL", KEYS[1])', key)); // give\nawait Promise.all(all);`,
      );
    const { findings } = await trace(await load({ "lock.ts": source }), LATE_RELEASE);
    expect(labelOf(findings.find(({ check }) => check === "foreign-release").source)).toBe("give");
  });

  it("quotes the source that only its map has", async () => {
    const { source, code } = await bugWith({}, false);
    expect(source.file).toMatch(/node_modules\/lib\/src\/index\.ts$/);
    expect(code.lines[source.line - code.from]).toContain("// library-give");
  });

  it.each([
    ["names a source that was not shipped", { sourcesContent: false }],
    ["is damaged", { sourceRoot: "" }],
  ])("is in the compiled file if the map %s", async (_, options) => {
    const { source, code } = await bugWith(options, false);
    expect(source.file).toMatch(/node_modules\/lib\/dist\/index\.js$/);
    expect(code.lines[source.line - code.from]).toContain('"DEL"');
  });
});

describe("the line to look at first", () => {
  async function findingOf(lock, check, faults = [], clients = ONE_CALL) {
    const { findings } = await trace(await load({ "lock.ts": lock }), clients, faults);
    return findings.find((finding) => finding.check === check);
  }
  const FAILING = [errorReply({ client: "A", when: after("A", "enter") })];
  const inWork = (line) => deletingLock().replace("try {", `setTimeout(() => {\n${line}\n}, 5);\ntry {`);

  it.each([
    ["a throw", 'redis.get(key).catch(() => {\nthrow new Error("lost"); // here\n});'],
    ["a command whose error nobody catches", "redis.get(key); // here"],
    ["an exit", "redis.get(key).catch(() => {\nprocess.exit(1); // here\n});"],
  ])("is %s, for a crash", async (_, line) => {
    expect(labelOf((await findingOf(inWork(line), "crash", FAILING)).source)).toBe("here");
  });

  it("is the innermost await, for a hang", async () => {
    const head = "async function message() {\nconst never = new Promise(() => {});\nawait never; // here\n}";
    const lock = deletingLock(head).replace(
      "await new Promise((resolve) => setTimeout(resolve, 50));",
      "await message();",
    );
    expect(labelOf((await findingOf(lock, "hang", [], LATE_RELEASE)).source)).toBe("here");
  });

  it("is the call of the work, where no release follows it", async () => {
    const lock = deletingLock().replace("try {", "{").replace("} finally {", "");
    const left = await findingOf(lock, "unreleased", [workThrows({ client: "A", when: after("A", "enter") })]);
    expect(labelOf(left.source)).toBe("work");
  });

  it.each([
    [
      'void ["redis://me:hunter2@cache", "redis://:a/b@db", "redis://cache:6379/0"];',
      'void ["redis://me:***@cache", "redis://:***@db", "redis://cache:6379/0"];',
    ],
    [
      "void { password: `open sesame`, apiKey: 'k-123', key: \"stock\" };",
      "void { password: `***`, apiKey: '***', key: \"stock\" };",
    ],
    [
      'const secret: string = "a\\"b", other = process.env.REDIS_PW ?? "c";',
      'const secret: string = "***", other = process.env.REDIS_PW ?? "***";',
    ],
  ])("shows no password that stands beside it: %s", async (secrets, shown) => {
    const lock = deletingLock().replace("await redis.del", `${secrets}\nawait redis.del`);
    const { code } = await findingOf(lock, "foreign-release", [], LATE_RELEASE);
    expect(code.lines[0].trim()).toBe(shown);
  });

  describe("of a lock that renews", () => {
    const lock = deletingLock()
      .replace('name: "mine",', 'name: "mine", renews: true,')
      .replace(
        "await work();",
        "const timer = setInterval(() => redis.pexpire(key, ttlMs).catch(() => {}), 300); // renew\nawait work({ signal: new AbortController().signal }).finally(() => clearInterval(timer));",
      )
      .replace("redis.del(key)", `redis.eval(${RELEASE}, 1, key, "x")`);
    const clients = [client("A", { holdMs: 3 * TTL }), client("B", { holdMs: 10, start: after("A", "enter") })];

    it("is the renewal that it waits on, and the story has that and the one before", async () => {
      const when = after("A", "enter", { plusMs: 400 });
      const loss = await findingOf(
        lock,
        "overlap",
        [delay({ client: "A", direction: "requests", ms: 2 * TTL, when })],
        clients,
      );
      expect([loss.cause, labelOf(loss.source), loss.code.role]).toEqual([
        "silent-loss",
        "renew",
        "the command that A was waiting on",
      ]);
      expect(textsOf(loss)).toEqual(
        expect.arrayContaining([
          "last renews its lease with PEXPIRE stock → 1",
          "sends PEXPIRE stock, and gets no answer",
        ]),
      );
    });
  });

  it("comes with when a held-up command was sent, as well as when it ran", async () => {
    const heldUp = [delay({ client: "A", direction: "requests", ms: 1.5 * TTL, when: after("A", "enter") })];
    const clients = [client("A", { holdMs: 100 }), client("B", { holdMs: 0.8 * TTL, start: after("A", "enter") })];
    const { story } = await findingOf(deletingLock(), "foreign-release", heldUp, clients);
    expect(
      story.filter(({ text }) => text.includes("DEL")).map(({ timeMs, text }) => [Math.floor(timeMs / 100), text]),
    ).toEqual([
      [1, "sends DEL stock, which runs only later"],
      [15, "DEL stock → 1  ← B's lock"],
    ]);
  });
});

describe("a story", () => {
  const storyOf = async (lock, check, clients, faults = []) => {
    const { findings } = await trace(await load({ "lock.ts": lock }), clients, faults);
    return findings.find((finding) => finding.check === check);
  };
  const TWO_STEPS = deletingLock().replace(
    'redis.set(key, "x", "PX", ttlMs, "NX")',
    "(await redis.setnx(key, Math.random())) && (await redis.pexpire(key, ttlMs), 1)",
  );

  it("has the read that a harmful write rested on, and the expiry between them", async () => {
    const lock = deletingLock().replace("await redis.del", "if (await redis.get(key)) await redis.del");
    const late = delay({ client: "A", direction: "replies", ms: 1.5 * TTL, when: after("A", "enter") });
    const clients = [client("A", { holdMs: 100 }), client("B", { holdMs: 0.8 * TTL, start: after("A", "enter") })];
    expect(textsOf(await storyOf(lock, "foreign-release", clients, [late]))).toEqual(
      expect.arrayContaining(['GET stock → "x"', "A's lease expires"]),
    );
  });

  it("tells apart a grant and the second command that gives it its expiry", async () => {
    expect(textsOf(await storyOf(TWO_STEPS, "foreign-release", LATE_RELEASE)).slice(0, 2)).toEqual([
      "is granted stock (no expiry yet) with SETNX stock → 1",
      expect.stringMatching(/^sets its expiry \(lease .*\) with PEXPIRE stock → 1$/),
    ]);
  });

  it("blames no double grant where another call on the client removed one before it entered", async () => {
    const held = delay({ client: "A", direction: "requests", ms: 1.5 * TTL, when: after("A", "enter") });
    const second = { holdMs: 100, start: after("A", "enter", { plusMs: 10 }) };
    const clients = [{ name: "A", tasks: [{ holdMs: 100, rounds: 2 }, second] }];
    const overlap = await storyOf(TWO_STEPS, "overlap", clients, [held]);
    expect([overlap.blame, overlap.cause]).toEqual(["bug", "unknown"]);
    expect(textsOf(overlap).join()).toContain("DEL stock → 1");
  });
});

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectOneLine, locklab, noDocker, scratchFolder } from "../../support/cli.js";

const plan = (changes = {}) => ({
  format: 1,
  lock: { name: "set-nx-lua" },
  plan: {
    seed: 1,
    ttlMs: 1000,
    waitMs: 3000,
    clients: [{ name: "A", tasks: [{ holdMs: 10 }] }],
    faults: [],
    ...changes,
  },
});

function folderWith(content) {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "p.json"),
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return cwd;
}

test.each([
  [["test", "no-such-lock"], /no lock named "no-such-lock".*locklab list/],
  [["test", "./missing.ts"], /no lock file at \.\/missing\.ts/],
  [["run", "no-such-scenario"], /no scenario named "no-such-scenario".*locklab list/],
  [["run", "--frobnicate"], /unknown option '--frobnicate'.*locklab run --help/],
  [["run", "--engine", "quantum"], /quantum.*sim, real/],
  [["test", "fenced", "--trials", "0"], /--trials.*whole number/],
  [["test", "fenced", "--time", "soon"], /--time.*such as/],
  [["tset"], /unknown command 'tset'.*test/],
  [["replay", "nowhere.json"], /nowhere\.json cannot be read/],
])("%j gets one line and exit code 2", async (args, cause) => {
  expectOneLine(await locklab(args), cause);
});

test.each([
  ["cut short", '{"format": 1, "pl', /not valid JSON/],
  ["of a later format", { ...plan(), format: 2 }, /format: this version of locklab reads format 1/],
  [
    "with an unknown fault",
    plan({ faults: [{ kind: "meteor", when: { on: "time", atMs: 0 } }] }),
    /plan\.faults\.0\.kind/,
  ],
  ["with a negative time", plan({ ttlMs: -5 }), /plan\.ttlMs/],
  [
    "that names a stranger",
    plan({ faults: [{ kind: "kill", client: "Z", when: { on: "time", atMs: 0 } }] }),
    /client "Z"/,
  ],
])("a plan %s gets one line and exit code 2", async (_, content, cause) => {
  expectOneLine(await locklab(["replay", "p.json"], { cwd: folderWith(content) }), cause);
});

test.each([
  ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16, as PowerShell writes", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("a plan saved with %s reads like a clean one", async (_, save) => {
  const { report } = await locklab(["replay", "p.json", "--json"], {
    cwd: folderWith(save(JSON.stringify(plan(), null, 2))),
  });
  expect(report.results[0].verdict).toBe("held");
});

test("a fault that never fires is inconclusive, and not held", async () => {
  const faults = [{ kind: "pause", client: "A", forMs: 5, when: { on: "step", client: "A", step: "read", round: 9 } }];
  const { exitCode, report } = await locklab(["replay", "p.json", "--json"], { cwd: folderWith(plan({ faults })) });
  expect(report.results[0]).toMatchObject({ verdict: "inconclusive", reason: "The pause fault never fired." });
  expect(exitCode).toBe(3);
});

test.each([
  [
    "a step at which the only other client is killed",
    { on: "step", client: "A", step: "read" },
    { on: "step", client: "A", step: "read" },
  ],
  ["a fault that fires at time 0", { on: "time", atMs: 0 }, { on: "fault", kind: "kill" }],
])("a task starts on %s", async (_, when, start) => {
  const clients = [
    { name: "A", tasks: [{ holdMs: 10 }] },
    { name: "B", tasks: [{ start, holdMs: 10 }] },
  ];
  const cwd = folderWith(plan({ clients, faults: [{ kind: "kill", client: "A", when }] }));
  expect((await locklab(["replay", "p.json", "--json"], { cwd })).report.results[0].verdict).toBe("held");
});

test("a missing program is named with the way to get it, by a run and by doctor", async () => {
  const env = { LOCKLAB_REDIS_SERVER: "/nowhere/redis-server", ...noDocker() };
  expectOneLine(await locklab(["run", "calm", "--engine", "real"], { env }), /redis-server|WSL/);
  const doctor = await locklab(["doctor"], { env });
  expect(doctor.stdout).toContain("redis-server is missing");
  expect(doctor.exitCode).toBe(2);
});

test("--json stays valid on an error", async () => {
  expect((await locklab(["test", "nothing", "--json"])).report).toMatchObject({ format: 1, exitCode: 2, results: [] });
});

test("a report that cannot be written is told, and what was in its way is kept", async () => {
  const cwd = folderWith("mine");
  expectOneLine(
    await locklab(["run", "calm", "--lock", "fenced", "--out", "p.json"], { cwd }),
    /cannot be written to p\.json.*--out/,
  );
  expect(readFileSync(join(cwd, "p.json"), "utf8")).toBe("mine");
});

test("a --time with no unit is refused, and not taken for ms", async () => {
  expectOneLine(await locklab(["test", "watchdog", "--time", "10"]), /Give it a unit, such as 10s/);
});

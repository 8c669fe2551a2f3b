import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { after, client, pause } from "../../lab/model/verbs.js";
import type { Catalogue, Run } from "../../workshop/protocol.js";
import { locklab, scratchFolder } from "../support/cli.js";
import { startWorkshop, type Workshop } from "./server-process.js";

let workshop: Workshop;
beforeAll(async () => {
  workshop = await startWorkshop(".");
});
afterAll(() => workshop.stop());

const PAUSED = { lock: "watchdog", scenario: "gc-pause" };
const run = async (request: object): Promise<Run> => (await workshop.post("api/run", request)).body;
const checksOf = ({ findings }: Pick<Run, "findings">) => findings.map(({ check }) => check);

describe("the playground", () => {
  test("runs a scenario, and saves a plan that replay judges the same", async () => {
    const played = await run({ ...PAUSED, lock: "set-nx-lua", ttlMs: 2000 });
    expect(played.plan.ttlMs).toBe(2000);
    expect(checksOf(played)).toEqual(["overlap", "lost-update"]);
    const file = join(scratchFolder(), "saved.plan.json");
    writeFileSync(file, JSON.stringify(played.saved));
    expect((await locklab(["replay", file, "--json"])).report.results[0].findings).toMatchObject(played.findings);
  });

  test("runs one plan on another lock, or with a guard", async () => {
    const { plan } = await run({ ...PAUSED, lock: "set-nx-lua" });
    expect(checksOf(await run({ lock: "fenced", plan }))).toEqual(["overlap"]);
    expect(checksOf(await run({ lock: "set-nx-lua", plan, guard: "version" }))).toEqual(["overlap"]);
  });

  test("takes back the plan of every scenario, and gives the same history", async () => {
    const { scenarios }: Catalogue = await workshop.read("api/catalogue.json");
    for (const { name } of scenarios) {
      const { plan, history } = await run({ lock: "set-nx-lua", scenario: name });
      if (plan) expect(await run({ lock: "set-nx-lua", plan }), name).toMatchObject({ history });
    }
  });

  test("says when a lock does not connect to a plan's deployment", async () => {
    const { plan } = await run(PAUSED);
    expect(await run({ lock: "redlock", plan: { ...plan, deployment: "cluster" } })).toHaveProperty("notApplicable");
  });

  test("breaks a lock by the search, and puts the bug first", async () => {
    const { body } = await workshop.post("api/break", { lock: "get-del" });
    expect(body.counterexamples[0].findings[0]).toMatchObject({ check: "foreign-release", blame: "bug" });
  });

  test.each([
    [{ clients: [client("A", { holdMs: 1, rounds: 9000 })] }, "9000 calls, and the most is 60"],
    [{ faults: [pause({ client: "A", when: after("A", "read"), forMs: 3_600_000 })] }, "3600 TTLs in one duration"],
    [{ ttlMs: 20 }, "the least is 100"],
    [{ faults: [{ kind: "meteor" }] }, "plan.faults.0.kind"],
  ])("refuses an absurd plan: %j", async (change, words) => {
    const plan = { seed: 1, ttlMs: 1000, waitMs: 0, clients: [client("A", { holdMs: 1 })], faults: [], ...change };
    const { status, body } = await workshop.post("api/run", { lock: "redlock", plan });
    expect([status, body.error]).toEqual([400, expect.stringContaining(words)]);
  });
});

describe("the server", () => {
  test("takes locks and scenarios by name, and never by path", async () => {
    const lock = resolve("locks/fenced.ts");
    const answers = await Promise.all([
      workshop.post("api/run", { ...PAUSED, lock }),
      workshop.post("api/run", { ...PAUSED, scenario: resolve("scenarios/calm.ts") }),
      workshop.post("api/break", { lock }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 400]);
  });

  test("answers only its own host and origin", async () => {
    const { port, hostname } = new URL(workshop.url);
    expect(hostname).toBe("127.0.0.1");
    expect(await workshop.statusOf("/", { host: `localhost:${port}` })).toBe(200);
    expect(await workshop.statusOf("/", { host: `other.test:${port}` })).toBe(403);
    expect(await workshop.statusOf("/api/catalogue.json", { "sec-fetch-site": "cross-site" })).toBe(403);
    for (const origin of ["http://other.test", "http://127.0.0.1:1", "null"])
      expect((await workshop.post("api/run", PAUSED, { origin })).status).toBe(403);
  });

  test.each(["/package.json", "/../../../../package.json", "/..%2f..%2fsave.js", "/api/lessons/none.json"])(
    "does not serve %s",
    async (path) => expect(await workshop.statusOf(path)).toBe(404),
  );

  test("refuses a body that is not JSON, or is too large", async () => {
    expect((await workshop.post("api/run", "{")).status).toBe(400);
    expect((await workshop.post("api/run", PAUSED, { "content-type": "text/plain" })).status).toBe(415);
    expect((await workshop.post("api/run", { lock: "x".repeat(40_000) })).status).toBe(413);
  });

  test("says in one line that its port is busy", async () => {
    const { exitCode, stdout, stderr } = await locklab(["workshop", "--port", new URL(workshop.url).port]);
    expect([exitCode, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/^locklab: Port \d+ is in use.*$/);
  });
});

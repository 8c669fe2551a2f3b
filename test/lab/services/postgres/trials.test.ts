import { expect, it } from "vitest";
import postgres from "../../../../lab/services/postgres/index.js";
import { expectCallSites } from "../../../support/call-sites.js";
import { expectOneLine, folderWithEditedLock, locklab } from "../../../support/cli.js";
import { project } from "../../../support/project.js";
import { describeWithPrograms, REAL_ENGINE } from "../../../support/real-servers.js";
import { ENGINE } from "../support.js";

const programs = (await postgres.programs()).map(({ name, path }) => path ?? name);

async function bugsOf(scenario, name, text, slip) {
  const cwd = folderWithEditedLock(name, text, slip);
  const { report } = await locklab(["run", scenario, "--lock", "./lock.ts", "--ttl", "1s", ...ENGINE, "--json"], {
    cwd,
  });
  expectCallSites(report);
  return report.results[0].findings.filter(({ blame }) => blame === "bug").map(({ summary }) => summary);
}

describeWithPrograms([...REAL_ENGINE, ...programs], "locks on PostgreSQL", () => {
  it("the reference locks do as expected", async () => {
    const scenarios = ["session-expiry", "lost-reply", "calm"];
    const { stdout, exitCode } = await locklab(["run", ...scenarios, "--service", "postgres", ...ENGINE]);
    expect(exitCode, stdout).toBe(0);
    expect(stdout).toMatch(/^session-expiry +ol +o$/m);
    expect(stdout).toContain("A lost its session, A's lock was lost, and B entered");
  });

  it("a lock that does not declare its service is told so", async () => {
    const cwd = folderWithEditedLock("postgres-advisory", 'service: "postgres",', "");
    expect((await locklab(["test", "lock.ts", "--json"], { cwd })).report.results[0].reason).toContain(
      'service: "postgres"',
    );
    expectOneLine(await locklab(["test", "lock.ts", ...ENGINE], { cwd }), /Does it declare the right service/);
  });

  it("catches one slip in each, and tells what it did", async () => {
    const [anyVersion, noDeadline, noAwait] = await Promise.all([
      bugsOf("release-race", "postgres-row", "version = $2", "$2 > 0"),
      bugsOf("slow-work", "postgres-row", "() => lost.abort()", "() => {}"),
      bugsOf("slow-work", "postgres-advisory", "return await work", "return work"),
    ]);
    expect(anyVersion).toEqual(["A removed B's lock with UPDATE locks, while B still held it."]);
    expect(noDeadline).toEqual([
      expect.stringMatching(/^A's [\d.]+ m?s lease ran out with no sign to A, and B entered/),
    ]);
    expect(noAwait).toContainEqual(
      expect.stringMatching(/^A itself removed its lock with SELECT pg_advisory_unlock, and B entered/),
    );
  });

  it.each([
    ["a column that is null while it is held", "note = NULL", "owner = NULL", "owner IS NULL"],
    ["a flag that is false while it is held", "is_free = false", "is_free = true", "is_free"],
    ["a release that only writes the time", "note = 'taken'", "at = now() - interval '1 day'", "false"],
  ])("learns a row with %s, and blames a release with no owner check", async (_, taken, freed, isFree) => {
    const source = `
      import pg from "pg";
      export default {
        name: "row", service: "postgres",
        async connect({ servers, ttlMs, waitMs }) {
          const pool = new pg.Pool({ ...servers[0], user: "postgres" }).on("error", () => {});
          await pool.query(\`SELECT pg_advisory_xact_lock(0);
            CREATE TABLE IF NOT EXISTS jobs (name text PRIMARY KEY, owner text, note text, is_free bool, at timestamptz)\`);
          const take = \`INSERT INTO jobs AS old VALUES ($1, $2, NULL, false, now()) ON CONFLICT (name)
            DO UPDATE SET owner = $2, at = now(), ${taken}
            WHERE ${isFree.replace(/^(owner|is_free)/, "old.$1")} OR old.at < now() - $3 * interval '1 ms'\`;
          return {
            async withLock(key, work) {
              const giveUpAt = Date.now() + waitMs;
              while (!(await pool.query(take, [key, crypto.randomUUID(), ttlMs])).rowCount) {
                if (Date.now() > giveUpAt) return;
                await new Promise((resolve) => setTimeout(resolve, ttlMs / 20));
              }
              await work().finally(() => pool.query(\`UPDATE jobs SET ${freed} WHERE name = $1\`, [key]));
            },
            close: () => pool.end(),
          };
        },
      };`;
    const cwd = project({ "lock.ts": source }, { node_modules: "node_modules" });
    const { report } = await locklab(["run", "wrong-release", "--lock", "./lock.ts", ...ENGINE, "--json"], { cwd });
    expect(report.results[0].learned).toEqual({ keys: ["jobs/stock"], leaseMs: 2000, renews: false });
    const bugs = report.results[0].findings.filter(({ blame }) => blame === "bug");
    expect(bugs.map(({ cause }) => cause)).toEqual(["unchecked-release", "foreign-release", "foreign-release"]);
  });

  it("learns a table that keeps a row for each hold, and stamps it at the release", async () => {
    const source = `
      import pg from "pg";
      export default {
        name: "log", service: "postgres",
        async connect({ servers, ttlMs }) {
          const pool = new pg.Pool({ ...servers[0], user: "postgres" }).on("error", () => {});
          await pool.query(\`SELECT pg_advisory_xact_lock(0);
            CREATE TABLE IF NOT EXISTS holds (id serial PRIMARY KEY, name text, since timestamptz, ended timestamptz);
            CREATE UNIQUE INDEX IF NOT EXISTS open ON holds (name) WHERE ended IS NULL\`);
          const end = (which, value) => pool.query("UPDATE holds SET ended = now() WHERE ended IS NULL AND " + which, [value]);
          return {
            async withLock(key, work) {
              await end("since < now() - $1 * interval '1 ms'", ttlMs);
              const take = "INSERT INTO holds (name, since) VALUES ($1, now()) ON CONFLICT DO NOTHING RETURNING id";
              const [row] = (await pool.query(take, [key])).rows;
              if (row) await work().finally(() => end("id = $1", row.id));
            },
            close: () => pool.end(),
          };
        },
      };`;
    const cwd = project({ "lock.ts": source }, { node_modules: "node_modules" });
    const { report } = await locklab(["run", "wrong-release", "--lock", "./lock.ts", ...ENGINE, "--json"], { cwd });
    expect(report.results[0].learned).toEqual({ keys: ["holds/*"], leaseMs: 2000, renews: false });
    expect(report.results[0].findings.map(({ blame, cause }) => `${blame} ${cause}`)).toEqual([
      "limit slow-work",
      "limit slow-work",
    ]);
  });

  it("tells of an advisory lock that two calls share through a pool, and that the pool closes", async () => {
    const lock = `
      import pg from "pg";
      export default {
        name: "pooled", service: "postgres",
        connect({ servers }) {
          const pool = new pg.Pool({ ...servers[0], user: "postgres", idleTimeoutMillis: 2200 });
          return {
            async withLock(key, work) {
              if ((await pool.query("SELECT pg_try_advisory_lock(7) AS got")).rows[0].got)
                await work().finally(() => pool.query("SELECT pg_advisory_unlock(7)"));
            },
            close: () => pool.end(),
          };
        },
      };`;
    const scenario = (name: string, clients: string) =>
      `import { after, client } from "locklab";
       export default { name: "${name}", title: "", plan: () => ({ clients: ${clients}, faults: [] }) };`;
    const second = `{ start: after("A", "read"), holdMs: 10, persistMs: 4000 }`;
    const files = {
      "lock.ts": lock,
      "shared.ts": scenario("shared", `[{ name: "A", tasks: [{ holdMs: 1000 }, ${second}] }]`),
      "idle.ts": scenario("idle", `[client("A", { holdMs: 3500 }), client("B", ${second})]`),
    };
    const cwd = project(files, { node_modules: "node_modules" });
    const { report } = await locklab(["run", "shared.ts", "idle.ts", "--lock", "lock.ts", ...ENGINE, "--json"], {
      cwd,
    });
    expect(report.results.map(({ findings }) => findings[0])).toMatchObject([
      { blame: "bug", cause: "shared-session" },
      { blame: "bug", cause: "closed-connection" },
    ]);
  });
});

import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { serialize } from "pg-protocol";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { localServers } from "../../../../lab/engines/real/site/local-server.js";
import postgres from "../../../../lab/services/postgres/index.js";
import { messageReader } from "../../../../lab/services/postgres/messages.js";
import { observeWith } from "../../../../lab/services/postgres/observer.js";
import { reservePorts } from "../../../../lab/services/sessions/ports.js";
import { Processes } from "../../../../lab/system/processes.js";
import { LOOPBACK } from "../../../../lab/system/sockets.js";
import { describeWithPrograms } from "../../../support/real-servers.js";
import { eventually } from "../support.js";

const programs = (await postgres.programs()).map(({ name, path }) => path ?? name);

describeWithPrograms(programs, "PostgreSQL behind its dialect", () => {
  let [processes, server, observer, failsNext] = [];

  /** A tap with no director, which runs each request as it comes. */
  const tap = createServer({ allowHalfOpen: true }, (socket) => {
    let queue = Promise.resolve();
    const serve = async (request) => {
      if (failsNext && request.kind === "write" && request.fail()) failsNext = false;
      else await request.run();
    };
    const request = (next) => {
      queue = queue.then(() => serve(next));
    };
    const leave = postgres.dialect({
      socket,
      serverPort: () => server.port,
      openQueue: () => ({ request, reply: (deliver) => deliver(), push: (deliver) => deliver() }),
      opened: () => {},
      serverLeft: () => socket.end(),
      garbled: (error) => socket.destroy(error),
    });
    socket.on("error", leave).on("end", leave);
  });

  async function client() {
    const made = new pg.Client({ host: LOOPBACK, port: tap.address().port, user: "app", database: "shop", ssl: false });
    await made.on("error", () => {}).connect();
    onTestFinished(() => made.end());
    return Object.assign(made, { session: String(made.processID) });
  }

  const keysOf = async ({ session }) =>
    (await observer.look()).entries.filter((entry) => entry.session === session).map(({ key }) => key);
  const rowOf = async (key) => (await observer.look()).entries.find((entry) => entry.key === key);

  beforeAll(async () => {
    processes = new Processes();
    const launcher = await postgres.launcher({ path: programs[0] }, [], processes);
    const mode = { index: 0, ports: [(await reservePorts(1)).ports] };
    server = await localServers({ processes, launcher })({ mode, jumpsClock: false, onDeath: () => {} });
    observer = observeWith(pg)([server.port]);
    await once(tap.listen(0, LOOPBACK), "listening");
  });

  afterAll(async () => {
    tap.close();
    await observer?.close();
    await processes?.close();
  });

  it("carries Flush, a pipeline, an error that skips to Sync, and refuses COPY", async () => {
    const socket = connect(tap.address().port, LOOPBACK);
    const reader = messageReader();
    let types = "";
    socket.on("data", (bytes) => {
      for (const { type } of reader.feed(bytes)) types += type;
    });
    const statement = (text) => [serialize.parse({ text }), serialize.bind(), serialize.execute()];
    const [flush, sync] = [Buffer.from(serialize.flush()), Buffer.from(serialize.sync())];
    const messages = [
      [serialize.startup({ user: "app" }), serialize.query("CREATE TEMP TABLE t (n int)")],
      [statement("SELECT 1"), flush, flush, statement("SELECT 2"), statement("SELECT 3"), sync],
      [statement("nonsense"), flush, statement("SELECT 4"), flush, sync],
      [statement("COPY t FROM STDIN"), sync, serialize.query("COPY t FROM STDIN"), serialize.end()],
    ];
    socket.write(Buffer.concat(messages.flat(2)));
    await once(socket, "close");
    expect(types.replace(/^RS+KZ/, "").split("Z")).toEqual(["C", "12DC12DC12DC", "E", "12E", "E", ""]);
  });

  it("fails a command in the server's form, though never inside a transaction", async () => {
    const a = await client();
    await a.query("BEGIN");
    failsNext = true;
    await a.query("COMMIT");
    await expect(a.query("SELECT $1::int", [1])).rejects.toMatchObject({ code: "53200" });
    expect((await a.query("SELECT $1::int AS n", [2])).rows).toEqual([{ n: 2 }]);
  });

  it("passes on notifications, cancellations and the end of a session", async () => {
    const [a, b] = [await client(), await client()];
    await a.query("LISTEN freed");
    const [[notification]] = await Promise.all([once(a, "notification"), b.query("NOTIFY freed, 'stock'")]);
    expect(notification.payload).toBe("stock");

    const sleeping = a.query("SELECT pg_sleep(60)").catch((error) => error.code);
    await eventually(async () => expect(await observer.isWaiting(a.session)).toBe(true));
    connect(tap.address().port, LOOPBACK).resume().write(serialize.cancel(a.processID, a.secretKey));
    expect(await sleeping).toBe("57014");

    const [[error]] = await Promise.all([once(a, "error"), observer.endSession(a.session)]);
    expect(error.code).toBe("57P01");
    expect((await observer.look()).sessions.has(a.session)).toBe(false);
  });

  it("shows each holder of an advisory lock, and no waiter", async () => {
    const [a, b] = [await client(), await client()];
    await a.query("SELECT pg_advisory_lock(-5), pg_advisory_lock_shared(-1, 2)");
    await b.query("SELECT pg_advisory_lock_shared(-1, 2)");
    const waiting = b.query("SELECT pg_advisory_lock(-5)");
    await eventually(async () => expect(await observer.isWaiting(b.session)).toBe(true));
    expect(await observer.isWaiting(a.session)).toBe(false);
    expect((await keysOf(a)).sort()).toEqual([`advisory lock -1,2, shared by ${a.session}`, "advisory lock -5"]);
    expect(await keysOf(b)).toEqual([`advisory lock -1,2, shared by ${b.session}`]);
    await observer.delete([{ key: "advisory lock -5", session: a.session }]);
    await waiting;
    expect(await keysOf(b)).toContain("advisory lock -5");
  });

  it("shows the locks of a transaction, without waiting for a locked table", async () => {
    const a = await client();
    await a.query("CREATE TABLE things (name text PRIMARY KEY); INSERT INTO things VALUES ('stock')");
    await a.query("BEGIN; SELECT * FROM things");
    expect(await keysOf(a)).toEqual([]);
    await a.query("SELECT * FROM things FOR UPDATE");
    expect(await keysOf(a)).toEqual([expect.stringMatching(/^transaction \d+$/)]);
    await a.query("LOCK TABLE things");
    expect(await keysOf(a)).toContain("table things");
    expect(await rowOf("things/stock")).toBeDefined();
  });

  it.each([
    ["UPDATE", "UPDATE leases SET owner = 'B' WHERE name = 'stock'"],
    ["INSERT", "INSERT INTO leases (name) VALUES ('stock') ON CONFLICT (name) DO UPDATE SET owner = 'B'"],
  ])("knows who wrote a row when a commit wakes an %s", async (_, write) => {
    const [a, b] = [await client(), await client()];
    await a.query(`DROP TABLE IF EXISTS leases;
      CREATE TABLE leases (name text UNIQUE, owner text, till timestamptz);
      INSERT INTO leases VALUES ('stock', 'B', now() + '1 hour')`);
    await a.query("BEGIN; UPDATE leases SET owner = 'A'");
    await observer.look();
    const woken = b.query(write);
    await eventually(async () => expect(await observer.isWaiting(b.session)).toBe(true));
    await Promise.all([a.query("COMMIT"), woken]);
    const entry = await rowOf("leases/stock");
    expect(entry).toMatchObject({ cells: expect.arrayContaining([["owner", "B"]]), author: b.session });
    await observer.delete([entry]);
    expect(await rowOf("leases/stock")).toBeUndefined();
  });

  it("deletes a row that a transaction has locked once that has committed", async () => {
    const a = await client();
    await a.query("CREATE TABLE beats (name text PRIMARY KEY, beat int); INSERT INTO beats VALUES ('stock', 1)");
    await a.query("BEGIN; UPDATE beats SET beat = 2");
    await observer.delete([await rowOf("beats/stock")]);
    await a.query("COMMIT");
    expect(await rowOf("beats/stock")).toBeUndefined();
    expect((await a.query("TABLE beats")).rows).toEqual([]);
    await a.query("INSERT INTO beats VALUES ('stock', 3)");
    expect(await rowOf("beats/stock")).toBeDefined();
  });

  it("keeps what was committed through a crash", async () => {
    const a = await client();
    await a.query("CREATE DATABASE shop");
    await a.query("CREATE TABLE kept (name text PRIMARY KEY); INSERT INTO kept VALUES ('stock')");
    await server.kill();
    await server.restart(true);
    expect(await rowOf("kept/stock")).toBeDefined();
  });
});

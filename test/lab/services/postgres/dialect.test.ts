import { PassThrough } from "node:stream";
import fc from "fast-check";
import { serialize } from "pg-protocol";
import { describe, expect, it } from "vitest";
import { dialect } from "../../../../lab/services/postgres/dialect.js";
import { RowReader } from "../../../../lab/services/postgres/rows.js";
import { wordsOf } from "../../../../lab/services/postgres/statements.js";

const STARTUP = serialize.startup({ user: "app", database: "shop" });

function read(...chunks) {
  const socket = new PassThrough();
  const [requests, errors, replies] = [[], [], []];
  const queue = { request: (request) => requests.push(request), reply: (deliver) => deliver() };
  socket.write = (bytes) => replies.push(bytes) > 0;
  dialect({ socket, openQueue: () => queue, garbled: (error) => errors.push(error.message) });
  for (const chunk of chunks) socket.emit("data", Buffer.from(chunk));
  return { requests, errors, replies, seen: requests.map(({ kind, args }) => `${kind} ${args.join(" ")}`) };
}

const CONVERSATION = Buffer.concat([
  serialize.requestSsl(),
  STARTUP,
  serialize.query("SELECT pg_advisory_lock(1)"),
  serialize.parse({ name: "free", text: "DELETE FROM locks WHERE owner = $1" }),
  serialize.describe({ type: "S", name: "free" }),
  serialize.flush(),
  serialize.bind({ statement: "free", values: ["hunter2"] }),
  serialize.execute(),
  serialize.sync(),
  serialize.end(),
]);

describe("PostgreSQL's dialect", () => {
  it("reads the same commands however the bytes are chunked", () => {
    fc.assert(
      fc.property(fc.array(fc.nat(CONVERSATION.length)), (cuts) => {
        const edges = [0, ...cuts.sort((first, second) => first - second)];
        const { seen, errors } = read(...edges.map((edge, index) => CONVERSATION.subarray(edge, edges[index + 1])));
        expect(errors).toEqual([]);
        expect(seen).toEqual([
          "handshake STARTUP",
          "handshake STARTUP",
          "write SELECT pg_advisory_lock",
          "handshake PREPARE",
          "write DELETE locks",
          "write TERMINATE",
        ]);
      }),
    );
  });

  it("does not count closing as a command when the lock is already released", () => {
    const { seen } = read(STARTUP, serialize.query("SELECT pg_advisory_unlock(1)"), serialize.end());
    expect(seen.at(-1)).toBe("handshake TERMINATE");
  });

  it("declines TLS", async () => {
    const { requests, replies } = read(serialize.requestSsl());
    await requests[0].run();
    expect(replies).toEqual(["N"]);
  });

  it.each([
    ["Redis", ["*1\r\n$4\r\nPING\r\n"], /did not begin with a start-up/],
    ["TLS", [[0x16, 3, 1, 2, 0]], /asked for TLS/],
    ["protocol 2", [[0, 0, 0, 9, 0, 2, 0, 0, 0]], /not that of protocol 3/],
    ["an unknown type", [STARTUP, "?\0\0\0\x04"], /no request has the type "\?"/],
    ["a length of 0", [STARTUP, "Q\0\0\0\0"], /length as 0/],
    ["a length of 1 GB", [STARTUP, "Q@\0\0\0"], /length as 1073741824/],
    ["an endless batch", [STARTUP, ...Array(17).fill(serialize.bind({ values: ["x".repeat(2 ** 20)] }))], /no Sync/],
  ])("reports %s once, and reads no further", (_, chunks, cause) => {
    expect(read(...chunks, CONVERSATION).errors).toEqual([expect.stringMatching(cause)]);
  });

  it("keeps values out of its words, and never throws, whatever byte is damaged", () => {
    fc.assert(
      fc.property(fc.nat(CONVERSATION.length - 1), fc.nat(255), (at, byte) => {
        expect(read(Buffer.from(CONVERSATION).fill(byte, at, at + 1)).seen.join()).not.toContain("hunter2");
      }),
    );
  });

  it.each([
    ["/* from x */ select pg_try_advisory_xact_lock(7) -- from y", "SELECT pg_try_advisory_xact_lock"],
    ["BEGIN; SET LOCAL lock_timeout = 5; SELECT * FROM app.jobs FOR UPDATE NOWAIT", "SELECT app.jobs"],
    ["INSERT INTO locks VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 2", "INSERT locks"],
    ['WITH old AS (SELECT 1 FROM t FOR UPDATE SKIP LOCKED) UPDATE "Locks" SET n = 1', 'UPDATE "Locks"'],
    ["LOCK TABLE things", "LOCK things"],
    ["SELECT take_lock('from hunter2')", "SELECT take_lock"],
    ["ALTER ROLE app PASSWORD E'\\' from hunter2'", "ALTER"],
    ["DO $body$ SELECT 1 FROM hunter2; $body$", "DO"],
    ["commit", "COMMIT"],
    [" ; ", "EMPTY"],
  ])("names %s", (sql, words) => {
    expect(wordsOf(sql).join(" ")).toBe(words);
  });
});

describe("a row", () => {
  const row = (place: string, cells) => ({ place, xid: "1", cells });
  const keysOf = (reader: RowReader, ...places: string[]) =>
    reader
      .entriesOf(
        { name: "mutex", keyColumns: null },
        places.map((place) => row(place, { owner: "A" })),
      )
      .map(({ entry }) => entry.key);

  it("is named by its key, and has its other columns as they are, whatever they look like", () => {
    const cells = { name: "stock", owner: "A", note: null, urgent: "false", locked_at: "2001-01-01T00:00:00" };
    const [found] = new RowReader().entriesOf({ name: "locks", keyColumns: ["name"] }, [row("(0,1)", cells)]);
    expect(found?.entry).toMatchObject({
      key: "locks/stock",
      cells: [
        ["owner", "A"],
        ["urgent", "false"],
        ["locked_at", "2001-01-01T00:00:00"],
      ],
    });
  });

  it("keeps its number through an update where its table has no key, and gives it to no later row", () => {
    const reader = new RowReader();
    expect(keysOf(reader, "(0,1)", "(0,2)")).toEqual(["mutex/1", "mutex/2"]);
    expect(keysOf(reader, "(0,2)", "(0,3)")).toEqual(["mutex/2", "mutex/1"]);
    expect(keysOf(reader)).toEqual([]);
    expect(keysOf(reader, "(0,4)")).toEqual(["mutex/3"]);
  });
});

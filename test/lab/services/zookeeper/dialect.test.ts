import { EventEmitter } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { dialect } from "../../../../lab/services/zookeeper/dialect.js";
import { encode, framed, messageReader } from "../../../../lab/services/zookeeper/jute.js";
import { sessionsInDump } from "../../../../lab/services/zookeeper/observer.js";
import { termsOf } from "../../../../lab/services/zookeeper/seen-sessions.js";
import { listening } from "../support.js";

const message = (...fields) => framed(encode(...fields));
const PASSWORD = "sixteen-bytes-pw";
const HELLO = message(0, 7n, 4000, 0n, "\0".repeat(16), false);
const WELCOME = message(0, 3000, 0xabcn, PASSWORD);

/** The dialect on a connection that only takes notes. */
function tap(port = 0) {
  const seen = { requests: [], replies: [], pushes: [], opened: [], garbled: [], left: 0 };
  let written = [];
  const socket = Object.assign(new EventEmitter(), { writable: true, write: (bytes) => written.push(bytes) });
  const into = (list) => (deliver) => {
    written = list;
    deliver();
  };
  const close = dialect({
    socket,
    serverPort: () => port,
    openQueue: () => ({
      request: (request) => seen.requests.push(request),
      reply: into(seen.replies),
      push: into(seen.pushes),
    }),
    opened: (session) => seen.opened.push(session),
    serverLeft: () => seen.left++,
    garbled: (error) => seen.garbled.push(error.message),
  } as never);
  onTestFinished(close);
  return Object.assign(seen, { feed: (...parts) => socket.emit("data", Buffer.concat(parts)) });
}

/** Gives each message the next of its answers, and hangs up when it has none. */
async function scriptedServer(...answers) {
  const received = [];
  const server = createServer((socket) => {
    const reader = messageReader();
    socket.on("error", () => {});
    socket.on("data", (chunk) => {
      for (const request of reader.feed(chunk)) {
        received.push(request);
        if (answers.length > 0) socket.write(answers.shift());
        else socket.end();
      }
    });
  });
  return { port: await listening(server), received };
}

async function runAll(requests) {
  const words = [];
  for (const request of requests) words.push(await request.run());
  return words;
}

describe("ZooKeeper's dialect", () => {
  const CALLS = Buffer.concat([
    HELLO,
    message(-4, 100, 0, "digest", "user:secret"),
    message(-8, 101, 7n, 0, 0, 0),
    message(1, 1, "/locks/caf\xc3\xa9", "secret data", 0, 3),
    message(2, 12, "/locks", true),
    message(-2, 11),
    message(3, 14, 13, false, -1, "/guard", 4, 2, false, -1, "/locks/a", -1, -1, true, -1),
    message(4, 14, -1, true, -1),
    message(5, 999, "secret"),
    message(6, -11),
  ]);

  it.each([1, 3, 50, CALLS.length])("names each call and its path, and no secret, in chunks of %i bytes", (size) => {
    const tapped = tap();
    for (let at = 0; at < CALLS.length; at += size) tapped.feed(CALLS.subarray(at, at + size));
    expect(tapped.requests.map(({ kind, args }) => [kind, ...args].join(" "))).toEqual([
      "handshake connect",
      "handshake auth",
      "handshake setWatches",
      "write create /locks/caf\xc3\xa9",
      "renew getChildren2 /locks",
      "renew ping",
      "write multi /locks/a",
      "write multi",
      "write op-999",
      "write closeSession",
    ]);
    expect(tapped.garbled).toEqual([]);
  });

  it("learns the session, tells replies from watch events, and ends the session with closeSession", async () => {
    const event = message(-1, 2n ** 64n - 1n, 0, 2, 3, "/locks/a");
    const answers = [
      message(1, 8n, 0, "/locks/b0000000001"),
      message(2, 8n, -101),
      message(3, 9n, 0, -1, false, 0, 0, -1, false, -103, -103, -1, true, -1),
      message(4, 9n, 0),
    ];
    const { port } = await scriptedServer(WELCOME, Buffer.concat([event, answers[0]]), ...answers.slice(1));
    const tapped = tap(port);
    tapped.feed(
      HELLO,
      message(1, 1, "/locks/b"),
      message(2, 2, "/x", -1),
      message(3, 14, -1, true, -1),
      message(4, -11),
    );
    expect(await runAll(tapped.requests)).toEqual([undefined, "/locks/b0000000001", "NONODE", "BADVERSION", "OK"]);
    expect(tapped.replies).toEqual([WELCOME, ...answers]);
    expect(tapped.pushes).toEqual([event]);
    expect(tapped.opened).toEqual(["0xabc"]);
    expect(tapped.requests.map(({ ends }) => ends)).toEqual([undefined, undefined, undefined, undefined, "0xabc"]);
    expect(termsOf("0xabc", [port])).toEqual({ id: 0xabcn, timeoutMs: 3000, password: PASSWORD });
  });

  it("opens no session that has expired, and gives no reply once the server has hung up", async () => {
    const tapped = tap((await scriptedServer(message(0, 0, 0n, ""))).port);
    tapped.feed(HELLO, message(-2, 11), message(-2, 11));
    expect(await runAll(tapped.requests)).toEqual([undefined, undefined, undefined]);
    expect(tapped.opened).toEqual([]);
    await vi.waitFor(() => expect(tapped.left).toBe(1));
  });

  it("logs in with a digest of its own, whatever the client's login", async () => {
    const { port, received } = await scriptedServer(WELCOME, message(-4, 0n, 0));
    const tapped = tap(port);
    tapped.feed(HELLO, message(-4, 100, 0, "custom", "secret"));
    await runAll(tapped.requests);
    expect(received[1]).toEqual(encode(-4, 100, 0, "digest", "any:any"));
  });

  it("fails a call with its own number and the last zxid, and never a ping", async () => {
    const tapped = tap((await scriptedServer(WELCOME)).port);
    tapped.feed(HELLO, message(-2, 11), message(5, 2, "/locks/a", -1));
    await tapped.requests[0].run();
    expect(tapped.requests.map((request) => request.fail())).toEqual([undefined, undefined, "OPERATIONTIMEOUT"]);
    expect(tapped.replies).toEqual([WELCOME, message(5, 7n, -7)]);
  });

  it("takes a four-letter word as a handshake", () => {
    const tapped = tap();
    tapped.feed(Buffer.from("ru"));
    tapped.feed(Buffer.from("ok\n"));
    expect(tapped.requests).toMatchObject([{ kind: "handshake", args: ["ruok"] }]);
    expect(tapped.garbled).toEqual([]);
  });

  it("hangs up on a client that closes its session before it has connected", () => {
    const tapped = tap();
    tapped.feed(message(3, -11), HELLO);
    expect(tapped).toMatchObject({ requests: [], garbled: [], left: 1 });
  });

  it.each([
    ["Redis", Buffer.from("*1\r\n$4\r\nPING\r\n"), /claims \d+ bytes/],
    ["HTTP", Buffer.from("GET / HTTP/1.1\r\n"), /claims \d+ bytes/],
    ["TLS", Buffer.from([0x16, 3, 1, 2, 0, 1]), /TLS/],
    ["an unknown greeting", framed(Buffer.from("\0\x03\0\0user\0postgres\0\0")), /no connect request/],
    ["a negative length", Buffer.concat([HELLO, encode(-5)]), /claims \d+ bytes/],
    ["an empty message", Buffer.concat([HELLO, encode(0)]), /middle of a field/],
    ["a path that overruns its message", Buffer.concat([HELLO, message(1, 1, 500)]), /middle of a field/],
  ])("reports %s, once", (_, bytes, reason) => {
    const tapped = tap();
    tapped.feed(bytes);
    tapped.feed(bytes);
    expect(tapped.garbled).toEqual([expect.stringMatching(reason)]);
  });
});

describe("the leader's list of sessions", () => {
  const dump = (count, ...sessions) =>
    `SessionTracker dump:\nSession Sets (2)/(${count}):\n0 expire at Sat Jan 02:\n` +
    `${sessions.length} expire at Sat Jan 02:\n${sessions.map((session) => `\t${session}\n`).join("")}` +
    "ephemeral nodes dump:\nSessions with Ephemerals (1):\n0xdead:\n\t/locks/a\n";

  it("has those that it is timing, and no other", () => {
    expect(sessionsInDump(dump(2, "0x1a", "0x1b", "0x1a"))).toEqual(["0x1a", "0x1b"]);
  });

  it("is refused if a session was missed, which would pass for its end", () => {
    expect(() => sessionsInDump(dump(2, "0x1a"))).toThrow("changed as it listed");
  });

  it("is refused from a member that does not lead", () => {
    expect(() => sessionsInDump("SessionTracker dump:\nGlobal Sessions(1):\n0x1a\t3000ms\n")).toThrow("no list");
  });
});

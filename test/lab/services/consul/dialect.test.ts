import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { SHORTENED_DELAY } from "../../../../lab/model/lock-delay.js";
import { consulDialect } from "../../../../lab/services/consul/dialect.js";
import { snapshotOf } from "../../../../lab/services/consul/observer.js";
import { withLockDelayToScale } from "../../../../lab/services/consul/session-terms.js";
import { meaningOf } from "../../../../lab/services/consul/words.js";
import { eventually, listening } from "../support.js";

const put = (url, body = "", headers = "") =>
  `PUT ${url} HTTP/1.1\r\nHost: x\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`;

/** The dialect between a raw client and a stand-in for Consul. The test runs the requests itself. */
async function tapped(answer = (response) => response.end("true")) {
  const seen = { requests: [], upstream: [], opened: [], garbled: [], left: false, received: "" };
  const serverPort = await listening(
    createHttpServer(async (request, response) => {
      seen.upstream.push({ url: request.url, headers: request.headers, body: await text(request) });
      answer(response);
    }),
  );
  const tap = createServer({ allowHalfOpen: true }, (socket) => {
    const leave = consulDialect({
      socket,
      serverPort: () => serverPort,
      openQueue: () => ({
        request: (request) => seen.requests.push(request),
        reply: (deliver) => deliver(),
        push() {},
      }),
      opened: (session) => seen.opened.push(session),
      serverLeft: () => void Object.assign(seen, { left: true }),
      garbled: (error) => seen.garbled.push(String(error)),
    });
    seen.leave = leave;
  });
  const client = connect({ port: await listening(tap), host: "127.0.0.1", noDelay: true });
  client.on("error", () => {}).on("data", (bytes) => Object.assign(seen, { received: seen.received + bytes }));
  onTestFinished(() => {
    client.destroy();
    seen.leave?.();
  });
  async function send(bytes) {
    const { length } = seen.requests;
    client.write(bytes);
    await eventually(() => expect(seen.requests.length).toBeGreaterThan(length));
    return seen.requests[length];
  }
  return { client, seen, send };
}

test.each([
  ["PUT /v1/kv/a%2Fb/%C3%A9?acquire=s1&token=secret", { args: ["ACQUIRE", "a/b/Ã©", "s1"], kind: "write" }],
  ["PUT /v1/kv/k?release=s1", { args: ["RELEASE", "k", "s1"], kind: "write" }],
  ["PUT /v1/kv/100%?cas=0", { args: ["PUT", "100%", "cas=0"], kind: "write" }],
  ["DELETE /v1/kv/k?recurse", { args: ["DELETE", "k", "recurse"], kind: "write" }],
  ["GET /v1/kv/k?index=0&token=secret", { args: ["GET", "k", "index=0"], kind: "read", mayBlock: false }],
  ["GET /v1/kv/k?index=7&wait=1s", { args: ["GET", "k", "index=7", "wait=1s"], kind: "read", mayBlock: true }],
  ["PUT /v1/session/renew/s1", { args: ["RENEW-SESSION", "s1"], kind: "renew" }],
  ["PUT /v1/session/destroy/s1", { args: ["DESTROY-SESSION", "s1"], kind: "write", ends: "s1" }],
  ["PUT /v1/acl/destroy/secret", { args: ["PUT", "/v1/acl"], kind: "write" }],
  ['PUT /v1/txn [{"KV":{"Verb":"lock","Key":"k"}},{"Node":{}}]', { args: ["TXN", "k", "lock"], kind: "write" }],
  ["PUT /v1/txn [{", { args: ["TXN"], kind: "write" }],
])("reads %s", (request, meaning) => {
  const [method, url, body = ""] = request.split(" ");
  expect(meaningOf({ method, url, body: Buffer.from(body) })).toMatchObject(meaning);
});

describe("a connection", () => {
  test("gives pipelined requests in order, however they are cut, and sends none before it is run", async () => {
    const { client, seen } = await tapped();
    const chunked = "PUT /v1/kv/a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n";
    for (const byte of `${chunked}GET /v1/kv/b?index=3 HTTP/1.1\r\n\r\n`) await nextTurn(client.write(byte));
    await eventually(() => expect(seen.requests.map(({ args }) => args[1])).toEqual(["a", "b"]));
    expect(seen.requests.map((request) => request.turnMs())).toEqual([Infinity, 0]);
    expect(seen.upstream).toEqual([]);
    expect(await seen.requests[0].run()).toBe("true");
    expect(seen.upstream).toMatchObject([{ url: "/v1/kv/a", body: "hello" }]);
    await eventually(() => expect(seen.received).toMatch(/^HTTP\/1.1 200 .*\r\n\r\ntrue$/s));
  });

  test("tells of a new session, and passes a token on without showing it", async () => {
    const { seen, send } = await tapped((response) => response.end('{"ID":"s1"}'));
    const request = await send(put("/v1/session/create", '{"TTL":"2s"}', "X-Consul-Token: secret\r\n"));
    expect([request.args, await request.run(), seen.opened]).toEqual([
      ["CREATE-SESSION", SHORTENED_DELAY],
      "s1",
      ["s1"],
    ]);
    expect(seen.upstream).toMatchObject([
      { headers: { "x-consul-token": "secret" }, body: '{"TTL":"2s","LockDelay":"500ms"}' },
    ]);
  });

  test("passes on a request that names its lock-delay as it came, and reads a compressed reply", async () => {
    const { seen, send } = await tapped((response) =>
      response.setHeader("content-encoding", "gzip").end(gzipSync('{"ID":"s1"}')),
    );
    const body = '{ "TTL": "2s", "LockDelay": "1s" }';
    const request = await send(put("/v1/session/create", body, "Accept-Encoding: gzip\r\n"));
    expect([request.args, await request.run()]).toEqual([["CREATE-SESSION"], "s1"]);
    expect(seen.upstream).toMatchObject([{ headers: { "accept-encoding": "gzip" }, body }]);
  });

  test("fails a request as a server with no leader does, without running it", async () => {
    const { seen, send } = await tapped();
    expect((await send(put("/v1/kv/k"))).fail()).toBe("500 No cluster leader");
    await eventually(() => expect(seen.received).toMatch(/^HTTP\/1.1 500 .*No cluster leader$/s));
    expect(seen.upstream).toEqual([]);
  });

  test("keeps the server from dialling anyone", async () => {
    const { seen, send } = await tapped();
    const register = "/v1/agent/check/register";
    for (const bytes of [put("/v1/agent/join/127.0.0.1"), put(register, '{"HTTP": "http://127.0.0.1"}')])
      expect(await (await send(bytes)).run()).toMatch(/^403 /);
    expect(seen.upstream).toEqual([]);
    expect(await (await send(put(register, '{"TTL":"1s","HTTP":""}'))).run()).toBe("true");
  });

  test("gives no reply when the server hangs up in the middle of one", async () => {
    const { seen, send } = await tapped((response) => response.write("tr", () => response.destroy()));
    expect(await (await send(put("/v1/kv/k"))).run()).toBeUndefined();
    expect(seen).toMatchObject({ left: true, received: "" });
  });

  test("still runs what a client sent before it left, and takes half a request for no offence", async () => {
    const { client, seen } = await tapped();
    client.end(put("/v1/kv/a", "whole") + put("/v1/kv/b", "half").slice(0, -2));
    await eventually(() => expect(seen).toMatchObject({ left: true, requests: [{ args: ["PUT", "a"] }] }));
    expect(await seen.requests[0].run()).toBe("true");
    expect(seen.garbled).toEqual([]);
  });

  test.each([
    ["Redis", "*1\r\n$4\r\nPING\r\n", /Parse Error/],
    ["TLS", Buffer.from([0x16, 3, 1, 0, 5, 1, 0, 0, 1, 3]), /asked for TLS/],
    ["endless headers", `GET / HTTP/1.1\r\nX: ${"x".repeat(100_000)}`, /Header overflow/],
    ["an endless body", put("/v1/kv/k", "x".repeat(9 * 2 ** 20)), /longer than 8 MiB/],
  ])("reports %s", async (_, bytes, cause) => {
    const { client, seen } = await tapped();
    client.write(bytes);
    await eventually(() => expect(seen.garbled[0]).toMatch(cause));
    expect(seen.requests).toEqual([]);
  });
});

test.each(['{"TTL":"10s"}', '{"ttl":"2s","lockdelay":"15s"}', '{"TTL":"2s","LockDelay":0}', "{}", "", "[2"])(
  "leaves the lock-delay of %j alone",
  (body) => expect(String(withLockDelayToScale(Buffer.from(body)))).toBe(body),
);

test("a key is its session's for twice the TTL, and no entry once it is released", () => {
  const key = (Key, LockIndex, Session) => ({ Key, Value: btoa("data"), LockIndex, Session });
  const { entries, sessions } = snapshotOf(
    [key("held", 1, "timed"), key("released", 1), key("plain", 0), key("for-good", 1, "endless")],
    [
      { ID: "timed", TTL: "1m0.5s" },
      { ID: "endless", TTL: "", NodeChecks: ["serfHealth"] },
    ],
  );
  expect(entries).toEqual([
    { key: "held", value: "timed\u00001:timed", session: "timed" },
    { key: "plain", value: "data" },
    { key: "for-good", value: "endless\u00001:endless" },
  ]);
  expect(sessions.get("timed")).toBe(121_000);
});

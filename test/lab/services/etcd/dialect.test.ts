import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer as createHttp2Server } from "node:http2";
import { createServer, connect as dial } from "node:net";
import { buffer, text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { etcdDialect } from "../../../../lab/services/etcd/dialect.js";
import { framed } from "../../../../lab/services/etcd/frames.js";
import { listening } from "../support.js";

const hex = (digits: string) => Buffer.from(digits.replaceAll(" ", ""), "hex");
/** 0x7000000000000001, which no double holds. */
const LEASE = { bytes: "81 80 80 80 80 80 80 80 70", id: "8070450532247928833", name: "7000000000000001" };

/** The dialect behind a tap that passes on one byte at a time, and runs or fails each request as it comes. */
async function tap({ serverPort = 0, fails = false } = {}) {
  const seen = { commands: [], opened: [], garbled: [], pushes: 0 };
  const server = createServer((socket) => {
    const openQueue = () => {
      let last = Promise.resolve();
      return {
        request(request) {
          last = last.then(async () => {
            const reply = (fails && request.kind !== "handshake" && request.fail()) || (await request.run());
            const { args, kind, ends } = request;
            if (kind !== "handshake") seen.commands.push({ args, kind, reply, ends });
          });
        },
        reply: (deliver) => deliver(),
        push(deliver) {
          seen.pushes++;
          deliver();
        },
      };
    };
    const { emit } = socket;
    socket.emit = (name, ...rest) =>
      name === "data"
        ? [...rest[0]].map((byte) => emit.call(socket, name, Buffer.of(byte))).every(Boolean)
        : emit.call(socket, name, ...rest);
    const leave = etcdDialect({
      socket: socket.on("error", () => {}),
      serverPort: () => serverPort,
      openQueue,
      opened: (session) => seen.opened.push(session),
      serverLeft: () => socket.end(),
      garbled: (error) => seen.garbled.push(error.message),
    });
    onTestFinished(() => {
      leave();
      socket.destroy();
    });
  });
  return { seen, port: await listening(server) };
}

/** Answers each chunk with these messages, and ends a stream when its client does. */
async function grpcServer(messages: string[], status = { "grpc-status": "0" }) {
  const calls = [];
  const server = createHttp2Server().on("stream", (stream, headers) => {
    calls.push(headers);
    stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("data", () => messages.map((message) => stream.write(framed(hex(message)))));
    stream.on("end", () => stream.end()).on("wantTrailers", () => stream.sendTrailers(status));
    stream.on("error", () => {});
  });
  return { calls, serverPort: await listening(server) };
}

function grpcStream(port: number, method: string, headers = {}) {
  const session = connect(`http://127.0.0.1:${port}`).on("error", () => {});
  onTestFinished(() => session.destroy());
  const path = `/etcdserverpb.${method}`;
  return session
    .request({ ":method": "POST", ":path": path, "content-type": "application/grpc", ...headers })
    .on("error", () => {});
}

async function grpc(port: number, method: string, message: string, headers = {}) {
  const stream = grpcStream(port, method, headers).end(framed(hex(message)));
  const [[trailers], body] = await Promise.all([once(stream, "trailers"), buffer(stream)]);
  return { status: trailers["grpc-status"], body: body.subarray(5) };
}

async function post(port: number, path: string, body: string, headers = {}) {
  const asking = request({ host: "127.0.0.1", port, path, method: "POST", headers }).end(body);
  const [response] = await once(asking, "response");
  return { status: response.statusCode, body: await text(response) };
}

describe("etcd's dialect, in gRPC", () => {
  const grant = `10 ${LEASE.bytes} 18 02`;

  it.each([
    ["KV/Put", "0a 01 6b 12 01 ff", "", { args: ["PUT", "k", "\xff"], kind: "write", reply: "OK" }],
    ["KV/Range", "0a 01 6b", "20 02", { args: ["GET", "k"], kind: "read", reply: "2 found" }],
    ["KV/DeleteRange", "0a 01 6b", "", { args: ["DEL", "k"], kind: "write", reply: "0 deleted" }],
    // It reads a, then puts b.
    ["KV/Txn", "12 05 0a 03 0a 01 61 12 05 12 03 0a 01 62", "10 01", { args: ["TXN", "b", "a"], reply: "succeeded" }],
    ["Lease/LeaseRevoke", `08 ${LEASE.bytes}`, "", { args: ["REVOKE", LEASE.name], ends: LEASE.id }],
    ["Lease/LeaseKeepAlive", `08 ${LEASE.bytes}`, grant, { kind: "renew", reply: `lease ${LEASE.name} for 2 s` }],
    ["Auth/UserAdd", "0a 01 75 12 02 70 77", "", { args: ["USERADD"], kind: "read", reply: "OK" }],
  ])("reads %s, and passes on its answer", async (method, message, answer, command) => {
    const { seen, port } = await tap(await grpcServer([answer]));
    expect(await grpc(port, method, message)).toEqual({ status: "0", body: hex(answer) });
    expect(seen.commands).toMatchObject([command]);
  });

  it("tells whose a lease is, to the last digit", async () => {
    const { seen, port } = await tap(await grpcServer([grant]));
    await grpc(port, "Lease/LeaseGrant", "08 02");
    expect(seen.opened).toEqual([LEASE.id]);
  });

  it("ends no session with a revocation that failed", async () => {
    const { seen, port } = await tap(await grpcServer([], { "grpc-status": "5", "grpc-message": "no such lease" }));
    expect((await grpc(port, "Lease/LeaseRevoke", `08 ${LEASE.bytes}`)).status).toBe("5");
    expect(seen.commands).toMatchObject([{ reply: "error: no such lease", ends: undefined }]);
  });

  it("pushes what a watch brings", async () => {
    const { seen, port } = await tap(await grpcServer(["18 01", "5a 02 08 01"]));
    grpcStream(port, "Watch/Watch").write(framed(hex("0a 03 0a 01 6b")));
    await vi.waitUntil(() => seen.pushes === 2, 10_000);
    expect(seen.commands).toMatchObject([{ args: ["WATCH", "k"], kind: "read" }]);
  });

  it.each(["KV/Put", "Lease/LeaseKeepAlive"])("fails %s without sending it on", async (method) => {
    const { calls, serverPort } = await grpcServer([""]);
    const { port } = await tap({ serverPort, fails: true });
    expect((await grpc(port, method, "")).status).toBe("8");
    expect(calls).toEqual([]);
  });

  it("accepts any login, and shows it to neither the history nor the server", async () => {
    const { calls, serverPort } = await grpcServer([""]);
    const { seen, port } = await tap({ serverPort });
    expect((await grpc(port, "Auth/Authenticate", "0a 01 75 12 02 70 77")).status).toBe("0");
    await grpc(port, "KV/Range", "0a 01 6b", { token: "secret" });
    expect(calls.map(({ token }) => token)).toEqual([undefined]);
    expect(seen.commands).toMatchObject([{ args: ["GET", "k"] }]);
  });

  it("lists the members at the client's own address", async () => {
    const { port } = await tap(await grpcServer(["12 07 08 07 22 03 61 3a 31"]));
    const { body } = await grpc(port, "Cluster/MemberList", "");
    expect(String(body)).toContain(`http://127.0.0.1:${port}`);
    expect(String(body)).not.toContain("a:1");
  });

  it.each([
    ["a message that is cut short", framed(hex("0a 7f 6b")), /out of range/],
    ["a message of 4 GB", hex("00 ff ff ff ff"), /4294967295 bytes/],
  ])("reports %s", async (_, bytes, cause) => {
    const { seen, port } = await tap();
    grpcStream(port, "KV/Put").write(bytes);
    expect(await vi.waitUntil(() => seen.garbled[0], 10_000)).toMatch(cause);
  });
});

describe("etcd's dialect, in JSON", () => {
  async function jsonServer(answer: string) {
    const calls = [];
    const server = createHttpServer(async (incoming, response) => {
      calls.push({ body: await text(incoming), authorization: incoming.headers.authorization });
      response.end(answer);
    });
    return { calls, serverPort: await listening(server) };
  }

  it.each([
    ["kv/put", '{"key":"aw==","value":"MQ=="}', "{}", { args: ["PUT", "k", "1"], reply: "OK" }],
    ["kv/txn", '{"success":[{"requestDeleteRange":{"key":"aw=="}}]}', "{}", { args: ["TXN", "k"], reply: "failed" }],
    ["kv/lease/revoke", `{"ID":${LEASE.id}}`, "{}", { args: ["REVOKE", LEASE.name], ends: LEASE.id }],
    ["lease/keepalive", '{"ID":"17"}', '{"result":{"ID":"17"}}', { kind: "renew", reply: "lease 11 has run out" }],
    ["kv/put", "not JSON", '{"message":"invalid character"}', { args: ["PUT"], reply: "error: invalid character" }],
  ])("reads %s with %s, and changes neither it nor its answer", async (path, body, answer, command) => {
    const { calls, serverPort } = await jsonServer(answer);
    const { seen, port } = await tap({ serverPort });
    expect(await post(port, `/v3/${path}`, body, { authorization: "secret" })).toEqual({ status: 200, body: answer });
    expect(calls).toEqual([{ body, authorization: undefined }]);
    expect(seen.commands).toMatchObject([command]);
  });

  it("fails a request without sending it on", async () => {
    const { calls, serverPort } = await jsonServer("{}");
    const { port } = await tap({ serverPort, fails: true });
    expect(await post(port, "/v3/kv/put", "{}")).toEqual({ status: 429, body: expect.stringContaining("too many") });
    expect(calls).toEqual([]);
  });
});

describe("etcd's dialect, spoken to in something else", () => {
  it.each([
    ["TLS", hex("16 03 01 02 00 01"), /TLS/],
    ["Redis's protocol", "*1\r\n$4\r\nPING\r\n", /Parse Error/],
    ["damaged HTTP/2", "PRI * HTTP/2.0\r\n\r\nXX\r\n\r\n", /magic|Protocol/i],
  ])("reports %s", async (_, bytes, cause) => {
    const { seen, port } = await tap();
    const socket = dial(port, "127.0.0.1").on("error", () => {});
    socket.write(bytes);
    expect(await vi.waitUntil(() => seen.garbled[0], 10_000)).toMatch(cause);
    socket.destroy();
  });
});

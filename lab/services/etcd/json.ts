import { Agent, type ClientRequest, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { LOOPBACK } from "../../system/sockets.js";
import type { TappedConnection } from "../contract/dialect.js";
import { readBody } from "../wire/http.js";
import { type EtcdMessage, fromJson } from "./messages.js";
import { methodAt } from "./methods.js";
import { CREDENTIALS, INJECTED, LARGEST_MESSAGE_MIB, LOGGED_IN, Rpc, type RpcResult, withMembersAt } from "./rpc.js";

const JSON_TYPE = { "content-type": "application/json" };
const TOO_MANY_REQUESTS = 429;
const REFUSAL = JSON.stringify({ error: INJECTED.message, ...INJECTED });
/** Headers that the tap does not pass on, since it reads both bodies as text. */
const OF_THE_HOP = ["content-length", "accept-encoding", "upgrade"];

/** Serves HTTP/1 on a client's connection, for clients of etcd's JSON gateway. */
export function serveJson(tap: TappedConnection, connection: Duplex): () => void {
  const agent = new Agent({ keepAlive: true });
  const rpcs = new Set<Rpc>();
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const rpc = new Rpc(tap, methodAt(incoming.url ?? ""));
    rpcs.add(rpc);
    response.on("finish", () => rpcs.delete(rpc));
    const body = await readBody(incoming, LARGEST_MESSAGE_MIB).then(String, (error) => tap.garbled(error));
    if (body === undefined) return;
    rpc.ask(readable(rpc.method.asks, body), {
      send: () => forward(rpc, incoming, body, response),
      refuse: () => response.writeHead(TOO_MANY_REQUESTS, JSON_TYPE).end(REFUSAL),
    });
  });

  function forward(rpc: Rpc, { method, url: path, headers }: IncomingMessage, body: string, response: ServerResponse) {
    const answer = (status: number, json: string): void =>
      rpc.hear(answerIn(rpc, json), () => response.writeHead(status, JSON_TYPE).end(json));
    if (rpc.method.name === "AUTHENTICATE") return answer(200, JSON.stringify(LOGGED_IN));
    const serverLeft = (): void => {
      rpc.end();
      tap.serverLeft();
    };
    const relay = async (reply: IncomingMessage): Promise<void> => {
      const { statusCode = 500 } = reply;
      if (rpc.method.flow === "feed") return feed(rpc, reply, response);
      const json = await text(reply);
      if (rpc.method.name !== "MEMBERS" || statusCode !== 200) return answer(statusCode, json);
      answer(statusCode, JSON.stringify(withMembersAt(headers.host ?? "", JSON.parse(json))));
    };
    const asking: ClientRequest = request({ host: LOOPBACK, port: tap.serverPort(), agent, method, path, headers });
    for (const name of [...CREDENTIALS, ...OF_THE_HOP]) asking.removeHeader(name);
    asking.on("response", (reply) => relay(reply).catch(serverLeft));
    asking.on("error", serverLeft).end(body);
  }

  server.on("clientError", (error) => tap.garbled(error)).emit("connection", connection);
  // It ends a connection on which the client asked for one answer only.
  connection.on("finish", () => tap.serverLeft());
  return () => {
    for (const rpc of rpcs) rpc.end();
    agent.destroy();
  };
}

/** The gateway writes a line for each message. */
async function feed(rpc: Rpc, reply: IncomingMessage, response: ServerResponse): Promise<void> {
  response.statusCode = reply.statusCode ?? 500;
  response.setHeader("content-type", JSON_TYPE["content-type"]);
  for await (const line of createInterface(reply)) rpc.hear({ message: {} }, () => response.write(`${line}\n`));
  rpc.hear({ message: {} }, () => response.end());
}

/** What the lab cannot read, etcd refuses in its own words. */
function readable(type: string, json: string): EtcdMessage {
  try {
    return fromJson(type, json);
  } catch {
    return {};
  }
}

/** A stream's message comes wrapped, and an error has its words at the top or one level down. */
function answerIn({ method }: Rpc, json: string): RpcResult {
  try {
    const { result, error, message, ...answer } = JSON.parse(json);
    const words: unknown = message ?? error?.message;
    return words ? { error: String(words) } : { message: fromJson(method.answers, JSON.stringify(result ?? answer)) };
  } catch {
    return { error: json.trim().slice(0, 80) };
  }
}

import { Agent, type ClientRequest, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { LOOPBACK } from "../../system/processes.js";
import type { Wire } from "../contract/dialect.js";
import { readBody } from "../wire/http.js";
import { type Answer, Call, CREDENTIALS, INJECTED, LARGEST_MESSAGE_MIB, LOGGED_IN, withMembersAt } from "./call.js";
import { fromJson, type Message } from "./messages.js";
import { methodAt } from "./methods.js";

const JSON_TYPE = { "content-type": "application/json" };
const TOO_MANY_REQUESTS = 429;
const REFUSAL = JSON.stringify({ error: INJECTED.message, ...INJECTED });
/** Headers that the tap does not pass on, since it reads both bodies as text. */
const OF_THE_HOP = ["content-length", "accept-encoding", "upgrade"];

/** Serves HTTP/1 on a client's connection, for clients of etcd's JSON gateway. */
export function serveJson(wire: Wire, connection: Duplex): () => void {
  const agent = new Agent({ keepAlive: true });
  const calls = new Set<Call>();
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const call = new Call(wire, methodAt(incoming.url ?? ""));
    calls.add(call);
    response.on("finish", () => calls.delete(call));
    const body = await readBody(incoming, LARGEST_MESSAGE_MIB).then(String, (error) => wire.garbled(error));
    if (body === undefined) return;
    call.ask(readable(call.method.asks, body), {
      send: () => forward(call, incoming, body, response),
      refuse: () => response.writeHead(TOO_MANY_REQUESTS, JSON_TYPE).end(REFUSAL),
    });
  });

  function forward(
    call: Call,
    { method, url: path, headers }: IncomingMessage,
    body: string,
    response: ServerResponse,
  ) {
    const answer = (status: number, json: string): void =>
      call.hear(answerIn(call, json), () => response.writeHead(status, JSON_TYPE).end(json));
    if (call.method.name === "AUTHENTICATE") return answer(200, JSON.stringify(LOGGED_IN));
    const serverLeft = (): void => {
      call.end();
      wire.serverLeft();
    };
    const relay = async (reply: IncomingMessage): Promise<void> => {
      const { statusCode = 500 } = reply;
      if (call.method.flow === "feed") return feed(call, reply, response);
      const json = await text(reply);
      if (call.method.name !== "MEMBERS" || statusCode !== 200) return answer(statusCode, json);
      answer(statusCode, JSON.stringify(withMembersAt(headers.host ?? "", JSON.parse(json))));
    };
    const asking: ClientRequest = request({ host: LOOPBACK, port: wire.serverPort(), agent, method, path, headers });
    for (const name of [...CREDENTIALS, ...OF_THE_HOP]) asking.removeHeader(name);
    asking.on("response", (reply) => relay(reply).catch(serverLeft));
    asking.on("error", serverLeft).end(body);
  }

  server.on("clientError", (error) => wire.garbled(error)).emit("connection", connection);
  // It ends a connection on which the client asked for one answer only.
  connection.on("finish", () => wire.serverLeft());
  return () => {
    for (const call of calls) call.end();
    agent.destroy();
  };
}

/** The gateway writes a line for each message. */
async function feed(call: Call, reply: IncomingMessage, response: ServerResponse): Promise<void> {
  response.statusCode = reply.statusCode ?? 500;
  response.setHeader("content-type", JSON_TYPE["content-type"]);
  for await (const line of createInterface(reply)) call.hear({ message: {} }, () => response.write(`${line}\n`));
  call.hear({ message: {} }, () => response.end());
}

/** What the lab cannot read, etcd refuses in its own words. */
function readable(type: string, json: string): Message {
  try {
    return fromJson(type, json);
  } catch {
    return {};
  }
}

/** A stream's message comes wrapped, and an error has its words at the top or one level down. */
function answerIn({ method }: Call, json: string): Answer {
  try {
    const { result, error, message, ...answer } = JSON.parse(json);
    const words: unknown = message ?? error?.message;
    return words ? { error: String(words) } : { message: fromJson(method.answers, JSON.stringify(result ?? answer)) };
  } catch {
    return { error: json.trim().slice(0, 80) };
  }
}

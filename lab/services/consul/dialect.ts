import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { SHORTENED_DELAY } from "../../model/lock-delay.js";
import type { Dialect, TappedRequest } from "../contract/dialect.js";
import { HttpConnection, type HttpRequest, type HttpResponse, OversizedBody, readBody } from "../wire/http.js";
import { tlsRefusal } from "../wire/tls.js";
import { withLockDelayToScale } from "./session-terms.js";
import { CREATE_SESSION, createdSession, makesServerDial, meaningOf, replyWords } from "./words.js";

/** Sixteen times the largest value that Consul stores. */
const MAX_BODY_MIB = 8;
const WITHOUT_TLS = "Use http://, and leave out `secure`";
/** These are about one hop. */
const NOT_PASSED_ON = ["connection", "keep-alive", "transfer-encoding", "expect", "upgrade"];

const passedOn = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.includes(name)));

const errorAnswer = (status: number, text: string): HttpResponse => ({
  status,
  headers: { "content-type": "text/plain; charset=utf-8", "content-length": String(text.length) },
  body: Buffer.from(text),
});

const NO_LEADER = errorAnswer(500, "No cluster leader");
const NO_DIALLING = errorAnswer(403, "The lab's Consul dials nobody: it joins no cluster, and runs only TTL checks.");

export const consulDialect: Dialect = (tap) => {
  const queue = tap.openQueue();
  const http = new HttpConnection();

  function requestOf(request: Required<HttpRequest>, response: ServerResponse): TappedRequest {
    const { mayBlock, ...meaning } = meaningOf(request);
    const createsSession = meaning.args[0] === CREATE_SESSION;
    const body = createsSession ? withLockDelayToScale(request.body) : request.body;
    const post = (answer: HttpResponse): string => {
      queue.reply(() => response.writeHead(answer.status, passedOn(answer.headers)).end(answer.body));
      return replyWords(answer);
    };
    return {
      ...meaning,
      ...(body !== request.body && { args: [...meaning.args, SHORTENED_DELAY] }),
      turnMs: () => (mayBlock ? 0 : Infinity),
      async run() {
        if (makesServerDial(request)) return post(NO_DIALLING);
        const answer = await http.ask(tap.serverPort(), { ...request, body }).catch(() => tap.serverLeft());
        if (!answer) return undefined;
        const words = post(answer);
        const session = createsSession ? createdSession(answer) : undefined;
        if (session) tap.opened(session);
        return session ?? words;
      },
      fail: () => post(NO_LEADER),
    };
  }

  let earlier = Promise.resolve();
  function receive(message: IncomingMessage, response: ServerResponse): void {
    const { method = "", url = "", headers } = message;
    // One at a time, since a short request that is pipelined behind a long one could be read sooner.
    earlier = earlier
      .then(() => readBody(message, MAX_BODY_MIB))
      .then((body) => queue.request(requestOf({ method, url, headers: passedOn(headers), body }, response)))
      .catch((error) => (error instanceof OversizedBody ? tap.garbled(error) : tap.serverLeft()));
  }

  const server = createServer({ keepAliveTimeout: 0, requireHostHeader: false }, receive);
  // The tap decides when to hang up on a client that has left: what it sent still lands.
  Object.assign(server, { httpAllowHalfOpen: true });
  server.on("clientError", (error: Error & { code?: string; rawPacket?: Buffer }) => {
    const hasLeft = !error.code?.startsWith("HPE_") || error.code === "HPE_INVALID_EOF_STATE";
    if (hasLeft) tap.serverLeft();
    else tap.garbled(tlsRefusal(error.rawPacket?.[0], WITHOUT_TLS) ?? error);
  });
  // After "Connection: close" it is node:http that ends the socket.
  tap.socket.on("close", () => tap.serverLeft());
  server.emit("connection", tap.socket);
  return () => http.close();
};

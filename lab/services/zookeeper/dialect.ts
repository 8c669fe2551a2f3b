import { type Dialect, handshake, type Request, sending } from "../contract/dialect.js";
import { tlsRefusal } from "../wire/tls.js";
import { askFourLetters, Connection } from "./connection.js";
import { encode, Fields, framed, MessageReader } from "./jute.js";
import {
  callIn,
  describeReply,
  ERRORS,
  errorName,
  isConnectRequest,
  OPS,
  replyIn,
  sessionName,
  termsIn,
} from "./protocol.js";
import { rememberSession } from "./seen-sessions.js";

/** The server's own limit, `jute.maxbuffer`. */
const MAX_REQUEST_BYTES = 0xfffff;
const FOUR_LETTER_WORD = /^(conf|cons|dirs|dump|envi|isro|mntr|ruok|srvr|stat|wchc|wchp|wchs)/;
/** Every client knows this one, and it leaves the session as it was. */
const INJECTED_ERROR = ERRORS.OPERATIONTIMEOUT;

export const dialect: Dialect = (wire) => {
  const { socket } = wire;
  const lane = wire.openLane();
  const reader = new MessageReader(MAX_REQUEST_BYTES);
  let stage: "greeting" | "calling" | "over" = "greeting";
  let opening = "";
  let server: Connection | undefined;
  let session: string | undefined;
  /** A client remembers the zxid of every reply, so an injected one repeats the last. */
  let zxid = 0n;

  async function connect(message: Buffer): Promise<undefined> {
    const port = wire.serverPort();
    zxid = new Fields(message).skip(4).long();
    server = new Connection(port, {
      received: (answer, isEvent) => lane[isEvent ? "push" : "reply"](sending(socket, framed(answer))),
      closed: () => wire.serverLeft(),
    });
    const answer = await server.send(message);
    const terms = answer && termsIn(answer);
    if (!terms || terms.timeoutMs <= 0) return;
    session = sessionName(terms.id);
    rememberSession(terms, port);
    wire.opened(session);
  }

  async function answerWord(word: string): Promise<undefined> {
    const answer = await askFourLetters(wire.serverPort(), word).catch(() => "");
    lane.reply(sending(socket, Buffer.from(answer)));
    wire.serverLeft();
  }

  function requestOf(message: Buffer): Request {
    const { xid, op, kind, args } = callIn(message);
    return {
      args,
      kind,
      alsoRenews: true,
      get ends() {
        return op === "closeSession" ? session : undefined;
      },
      async run() {
        // The server takes any digest, and would hang up on a scheme that it lacks.
        const answer = await server?.send(op === "auth" ? encode(xid, OPS.auth, 0, "digest", "any:any") : message);
        if (!answer) return undefined;
        const reply = replyIn(answer);
        if (kind !== "handshake") zxid = reply.zxid;
        return describeReply(op, reply);
      },
      fail() {
        // Clients do not read the errors of these two.
        if (op === "ping" || op === "closeSession") return undefined;
        lane.reply(sending(socket, framed(encode(xid, zxid, INJECTED_ERROR))));
        return errorName(INJECTED_ERROR);
      },
    };
  }

  function take(message: Buffer): void {
    if (stage === "calling") {
      lane.request(requestOf(message));
    } else if (isConnectRequest(message)) {
      stage = "calling";
      lane.request(handshake(["connect"], () => connect(message)));
    } else {
      if (callIn(message).op === undefined) throw new Error("its first message is no connect request");
      // A client that is closed as it reconnects may say goodbye before hello. The server would hang up too.
      stage = "over";
      wire.serverLeft();
    }
  }

  function read(chunk: Buffer): void {
    opening += chunk.toString("latin1", 0, 4 - opening.length);
    const refusal = tlsRefusal(opening.charCodeAt(0));
    if (refusal) throw refusal;
    if (FOUR_LETTER_WORD.test(opening)) {
      stage = "over";
      lane.request(handshake([opening], () => answerWord(opening)));
    } else {
      for (const message of reader.feed(chunk)) if (stage !== "over") take(message);
    }
  }

  socket.on("data", (chunk: Buffer) => {
    try {
      if (stage !== "over") read(chunk);
    } catch (error) {
      stage = "over";
      wire.garbled(error);
    }
  });
  return () => server?.close();
};

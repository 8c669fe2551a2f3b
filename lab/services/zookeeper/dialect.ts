import { type Dialect, handshake, readClient, sending, type TappedRequest } from "../contract/dialect.js";
import { tlsRefusal } from "../wire/tls.js";
import { askFourLetters, MemberConnection } from "./connection.js";
import { encode, Fields, framed, messageReader } from "./jute.js";
import {
  describeReply,
  ERRORS,
  errorName,
  isConnectRequest,
  OPS,
  replyIn,
  requestIn,
  sessionName,
  termsIn,
} from "./protocol.js";
import { rememberSession } from "./seen-sessions.js";

/** The server's own limit, `jute.maxbuffer`. */
const MAX_REQUEST_BYTES = 0xfffff;
const FOUR_LETTER_WORD = /^(conf|cons|dirs|dump|envi|isro|mntr|ruok|srvr|stat|wchc|wchp|wchs)/;
/** Every client knows this one, and it leaves the session as it was. */
const INJECTED_ERROR = ERRORS.OPERATIONTIMEOUT;

export const dialect: Dialect = (tap) => {
  const { socket } = tap;
  const queue = tap.openQueue();
  const reader = messageReader(MAX_REQUEST_BYTES);
  let stage: "greeting" | "calling" | "over" = "greeting";
  let opening = "";
  let server: MemberConnection | undefined;
  let session: string | undefined;
  /** A client remembers the zxid of every reply, so an injected one repeats the last. */
  let zxid = 0n;

  async function connect(message: Buffer): Promise<undefined> {
    const port = tap.serverPort();
    zxid = new Fields(message).skip(4).long();
    server = new MemberConnection(port, {
      received: (answer, isEvent) => queue[isEvent ? "push" : "reply"](sending(socket, framed(answer))),
      closed: () => tap.serverLeft(),
    });
    const answer = await server.send(message);
    const terms = answer && termsIn(answer);
    if (!terms || terms.timeoutMs <= 0) return;
    session = sessionName(terms.id);
    rememberSession(terms, port);
    tap.opened(session);
  }

  async function answerWord(word: string): Promise<undefined> {
    const answer = await askFourLetters(tap.serverPort(), word).catch(() => "");
    queue.reply(sending(socket, Buffer.from(answer)));
    tap.serverLeft();
  }

  function requestOf(message: Buffer): TappedRequest {
    const { xid, op, kind, args } = requestIn(message);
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
        queue.reply(sending(socket, framed(encode(xid, zxid, INJECTED_ERROR))));
        return errorName(INJECTED_ERROR);
      },
    };
  }

  function take(message: Buffer): void {
    if (stage === "over") return;
    if (stage === "calling") {
      queue.request(requestOf(message));
    } else if (isConnectRequest(message)) {
      stage = "calling";
      queue.request(handshake(["connect"], () => connect(message)));
    } else {
      if (requestIn(message).op === undefined) throw new Error("its first message is no connect request");
      // A client that is closed as it reconnects may say goodbye before hello. The server would hang up too.
      stage = "over";
      tap.serverLeft();
    }
  }

  readClient(tap, (chunk) => {
    if (stage === "over") return;
    opening += chunk.toString("latin1", 0, 4 - opening.length);
    const refusal = tlsRefusal(opening.charCodeAt(0));
    if (refusal) throw refusal;
    if (FOUR_LETTER_WORD.test(opening)) {
      stage = "over";
      queue.request(handshake([opening], () => answerWord(opening)));
    } else {
      for (const message of reader.feed(chunk)) take(message);
    }
  });
  return () => server?.close();
};

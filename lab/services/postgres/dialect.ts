import { type Dialect, handshake, readClient, sending, type TappedRequest } from "../contract/dialect.js";
import { tlsRefusal } from "../wire/tls.js";
import { Backend } from "./backend.js";
import { type Batch, Batches, LARGEST_BATCH } from "./batches.js";
import { encode, errorMessage, errorWords, int32At, messageReader, type PostgresMessage } from "./messages.js";
import { LOGIN } from "./server.js";

/** What stands in place of the protocol's version in an opening message. */
const [CANCEL_REQUEST, SSL_REQUEST, GSS_REQUEST] = [80877102, 80877103, 80877104];
const LARGEST_OPENING = 10_000;
const STARTUP = ["STARTUP"];
const REQUEST_TYPES = "QFPBDECHSX";
/** The server too ignores what is left of a COPY that has failed. */
const COPY_TYPES = "dcf";

/** Any statement may wait for a lock, so the observer is asked this often whether it does. */
const TURN_MS = 10;

const INJECTED_ERROR = errorMessage("ERROR", "53200", "out of memory");
const READY: PostgresMessage = { type: "Z", body: "I" };

function checkHeader(type: string, length: number): void {
  const refusal = type === "" && tlsRefusal(length >>> 24);
  if (refusal) throw refusal;
  if (type === "" && (length < 8 || length > LARGEST_OPENING)) throw new Error("it did not begin with a start-up");
  if (!(REQUEST_TYPES + COPY_TYPES).includes(type)) throw new Error(`no request has the type ${JSON.stringify(type)}`);
  if (length < 4 || length > LARGEST_BATCH) throw new Error(`a message gave its length as ${length}`);
}

/** Whatever user and database a client names, it gets the only ones. Of two values, the server takes the later. */
function withLogin({ body }: PostgresMessage): PostgresMessage {
  if (int32At(body, 0) >> 16 !== 3 || !body.endsWith("\0")) throw new Error("its start-up is not that of protocol 3");
  return { type: "", body: `${body.slice(0, -1)}${Object.entries(LOGIN).flat().join("\0")}\0\0` };
}

export const dialect: Dialect = (tap) => {
  const { socket } = tap;
  const queue = tap.openQueue();
  const batches = new Batches();
  let hasStarted = false;
  const reader = messageReader(() => hasStarted, checkHeader);
  let backend: Backend | undefined;
  let hasUnlocked = false;

  function run(messages: PostgresMessage[]): Promise<string | undefined> {
    backend ??= new Backend(tap.serverPort(), {
      opened: (session) => tap.opened(session),
      received: (bytes, answersRequest) => queue[answersRequest ? "reply" : "push"](sending(socket, bytes)),
      closed: () => tap.serverLeft(),
    });
    return backend.run(messages);
  }

  function openingOf(message: PostgresMessage): TappedRequest {
    const code = int32At(message.body, 0);
    if (code === CANCEL_REQUEST) return handshake(STARTUP, () => run([message]));
    if (code === SSL_REQUEST || code === GSS_REQUEST)
      return handshake(STARTUP, async () => void queue.reply(sending(socket, "N")));
    const startup = withLogin(message);
    hasStarted = true;
    return handshake(STARTUP, () => run([startup]));
  }

  function requestOf({ messages, words }: Batch): TappedRequest {
    if (words) hasUnlocked = /advisory_unlock|^(COMMIT|ROLLBACK)$/i.test(words.join(" "));
    return {
      args: words ?? ["PREPARE"],
      kind: words ? "write" : "handshake",
      get session() {
        return backend?.session;
      },
      turnMs: () => TURN_MS,
      run: () => run(messages),
      fail() {
        // A real error would abort the transaction, which only the server can do.
        if (!backend?.isIdle || messages.at(-1)?.type === "H") return undefined;
        queue.reply(sending(socket, encode(INJECTED_ERROR) + encode(READY)));
        return errorWords(INJECTED_ERROR);
      },
    };
  }

  /** Closing is a way to release. Right after another it is no command, since no client waits to see it land. */
  const terminationOf = (message: PostgresMessage): TappedRequest => ({
    args: ["TERMINATE"],
    kind: hasUnlocked ? "handshake" : "write",
    get session() {
      return backend?.session;
    },
    get ends() {
      return backend?.session;
    },
    run: () => run([message]),
    fail: () => undefined,
  });

  function requestsOf(message: PostgresMessage): TappedRequest[] {
    if (message.type === "") return [openingOf(message)];
    if (message.type === "X") return [terminationOf(message)];
    return COPY_TYPES.includes(message.type) ? [] : batches.add(message).map(requestOf);
  }

  readClient(tap, (chunk) => {
    for (const message of reader.feed(chunk)) for (const request of requestsOf(message)) queue.request(request);
  });
  return () => backend?.close();
};

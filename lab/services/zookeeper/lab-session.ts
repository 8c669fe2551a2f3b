import { MemberConnection } from "./connection.js";
import { encode, type Fields, type JuteField } from "./jute.js";
import { connectRequest, ERRORS, errorName, OPS, type Op, replyIn, type SessionTerms, termsIn } from "./protocol.js";
import { rememberSession } from "./seen-sessions.js";
import { LONGEST_SESSION_MS } from "./server.js";

const NEW_SESSION = { id: 0n, password: "", timeoutMs: LONGEST_SESSION_MS };

/**
 * The lab's own session, on one connection. node-zookeeper-client has no `sync`, and leaves calls unanswered for as
 * long as it is reconnecting.
 */
export class LabSession {
  private readonly connection: MemberConnection;
  private xid = 0;
  /** The last change that its member had made when it last answered. */
  zxid = 0n;

  constructor(private readonly port: number) {
    this.connection = new MemberConnection(port);
  }

  /** Gives false if the session that it names is over. */
  async open(asked: SessionTerms = NEW_SESSION): Promise<boolean> {
    const terms = termsIn(await this.send(connectRequest(asked)));
    if (asked === NEW_SESSION) rememberSession(terms, this.port);
    return terms.timeoutMs > 0;
  }

  /** Gives nothing if there is no such node. */
  async call(op: Op, ...fields: JuteField[]): Promise<Fields | undefined> {
    const { zxid, error, body } = replyIn(await this.send(encode(++this.xid, OPS[op], ...fields)));
    this.zxid = zxid;
    if (error === ERRORS.NONODE) return undefined;
    if (error !== 0) throw new Error(`${errorName(error)}, to ${op}`);
    return body;
  }

  disconnect(): void {
    this.connection.close();
  }

  private async send(message: Buffer): Promise<Buffer> {
    const answer = await this.connection.send(message);
    if (!answer) throw new Error("It hung up.");
    return answer;
  }
}

/** Opens a session, or resumes one, and closes it after `use`. Gives nothing if the one to resume is over. */
export async function withSession<Answer>(
  port: number,
  use: (session: LabSession) => Promise<Answer>,
  terms?: SessionTerms,
): Promise<Answer | undefined> {
  const session = new LabSession(port);
  try {
    if (!(await session.open(terms))) return undefined;
    const answer = await use(session);
    await session.call("closeSession");
    return answer;
  } finally {
    session.disconnect();
  }
}

/** ZooKeeper has no call to end another's session. Its makers' way is to resume it elsewhere, and close it there. */
export const closeSession = (port: number, terms: SessionTerms): Promise<void> =>
  withSession(port, async () => {}, terms);

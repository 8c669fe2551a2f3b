import { MemberConnection } from "./connection.js";
import { encode, type Fields, type JuteField } from "./jute.js";
import { connectRequest, ERRORS, errorName, OPS, type Op, replyIn, type SessionTerms, termsIn } from "./protocol.js";

/**
 * The lab's own session, on one connection. node-zookeeper-client has no `sync`, and leaves calls unanswered for as
 * long as it is reconnecting.
 */
export class LabSession {
  private readonly connection: MemberConnection;
  private xid = 0;

  constructor(port: number) {
    this.connection = new MemberConnection(port);
  }

  /** Gives false if the session that it names is over. */
  async open(terms: SessionTerms): Promise<boolean> {
    return termsIn(await this.send(connectRequest(terms))).timeoutMs > 0;
  }

  /** Gives nothing if there is no such node. */
  async call(op: Op, ...fields: JuteField[]): Promise<Fields | undefined> {
    const { error, body } = replyIn(await this.send(encode(++this.xid, OPS[op], ...fields)));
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

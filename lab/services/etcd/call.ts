import { setTimeout as sleep } from "node:timers/promises";
import { handshake, type Lane, type Wire } from "../contract/dialect.js";
import { Gateway, type Pair } from "./gateway.js";
import type { Message } from "./messages.js";
import { argsOf, describeAnswer, type Method } from "./methods.js";

/** etcd's refusal of a request that it has not run. */
export const INJECTED = { code: 8, message: "etcdserver: too many requests" };

/** Twice etcd's own limit for a request. */
export const LARGEST_MESSAGE_MIB = 4;

/** The lab's servers have no users, so every login gets this, and no server is shown a token. */
export const LOGGED_IN = { token: "locklab" };
export const CREDENTIALS = ["token", "authorization"];

/** etcd keeps the renewal of an expired lease waiting until it has revoked that lease, for up to 500 ms. */
const RENEWAL_TURN_MS = 100;
const QUEUE_POLL_MS = 5;
const NO_LEASE = "0";

export type Answer = { message: Message } | { error: string };

/** What gRPC or the JSON gateway does with one request. */
export interface Carrier {
  send(): void;
  /** Gives the client `INJECTED`. */
  refuse(): void;
}

/** One call of etcd's API, over either transport: a lane, and what the tap is told of each request in it. */
export class Call {
  private readonly lane: Lane;
  private settle: ((answer: Answer | undefined) => void) | undefined;
  private isOver = false;

  constructor(
    private readonly wire: Wire,
    readonly method: Method,
  ) {
    this.lane = wire.openLane();
  }

  ask(request: Message, carrier: Carrier): void {
    const { method, wire } = this;
    let revoked: string | undefined;
    this.lane.request({
      args: argsOf(method, request),
      kind: method.kind,
      get ends() {
        return revoked;
      },
      turnMs: () => (method.kind === "renew" ? RENEWAL_TURN_MS : Infinity),
      run: async () => {
        const answer = this.isOver ? undefined : await this.exchange(request, carrier);
        if (typeof answer !== "object") return answer;
        if ("error" in answer) return `error: ${answer.error}`;
        if (method.name === "GRANT" && answer.message.ID) wire.opened(answer.message.ID);
        if (method.name === "REVOKE") revoked = request.ID;
        return describeAnswer(method, answer.message);
      },
      fail: () => {
        if (this.isOver) return undefined;
        this.isOver = true;
        this.lane.reply(() => carrier.refuse());
        return `error: ${INJECTED.message}`;
      },
    });
  }

  /** Something from the server: the running request's answer, or else its own word. */
  hear(answer: Answer, deliver: () => void): void {
    if (this.isOver) return;
    const { settle } = this;
    this.settle = undefined;
    if (settle) this.lane.reply(deliver);
    else this.lane.push(deliver);
    settle?.(answer);
  }

  /** What the client did to its stream, after the requests that it sent before. */
  inOrder(act: () => void): void {
    this.lane.request(handshake([], async () => void act()));
  }

  /** Nothing more will come from the server. */
  end(): void {
    this.isOver = true;
    this.settle?.(undefined);
    this.settle = undefined;
  }

  private isPending(): boolean {
    return this.settle !== undefined;
  }

  private exchange(request: Message, carrier: Carrier): Promise<Answer | string | undefined> | string {
    if (this.method.flow === "feed") {
      carrier.send();
      return "sent";
    }
    const answer = new Promise<Answer | undefined>((resolve) => {
      this.settle = resolve;
    });
    if (this.method.flow === "queue") return this.join(request, carrier, answer);
    carrier.send();
    return answer;
  }

  /**
   * A waiter's request is over once its key is in the line, and the answer then comes as a push. So the history has
   * the keys in the order of their revisions, as it has for a lock that queues by itself.
   */
  private async join({ name = "", lease = NO_LEASE }: Message, carrier: Carrier, answer: Promise<Answer | undefined>) {
    const gateway = new Gateway(this.wire.serverPort());
    const line = () => gateway.range(`${atob(name)}/`, `${atob(name)}0`).catch(() => []);
    // Given no lease, the server makes one.
    const others = lease === NO_LEASE ? (await line()).map((pair) => pair.lease) : undefined;
    const isOwn = (pair: Pair): boolean => (others ? !others.includes(pair.lease) : pair.lease === lease);
    if (!this.isOver) carrier.send();
    try {
      while (this.isPending()) {
        await Promise.race([answer, sleep(QUEUE_POLL_MS)]);
        const waiting = this.isPending() ? await line() : [];
        if (this.isPending() && waiting.length > 1 && waiting.some(isOwn)) {
          this.settle = undefined;
          return "in line";
        }
      }
      return await answer;
    } finally {
      gateway.close();
    }
  }
}

/** A client that follows the list of members would go round the lab, so each member is where the client dialled. */
export const withMembersAt = (authority: string, list: Message): Message => ({
  ...list,
  members: (list.members ?? []).map((member) => ({ ...member, clientURLs: [`http://${authority}`] })),
});

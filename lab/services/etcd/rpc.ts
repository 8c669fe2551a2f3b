import { setTimeout as sleep } from "node:timers/promises";
import { handshake, type RequestQueue, type TappedConnection } from "../contract/dialect.js";
import { Gateway, type Pair } from "./gateway.js";
import type { EtcdMessage } from "./messages.js";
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

export type RpcResult = { message: EtcdMessage } | { error: string };

/** What gRPC or the JSON gateway does with one request. */
interface Transport {
  send(): void;
  /** Gives the client `INJECTED`. */
  refuse(): void;
}

/** One call of etcd's API, over either transport: a queue, and what the tap is told of each request in it. */
export class Rpc {
  private readonly queue: RequestQueue;
  private settle: ((answer: RpcResult | undefined) => void) | undefined;
  private isOver = false;

  constructor(
    private readonly tap: TappedConnection,
    readonly method: Method,
  ) {
    this.queue = tap.openQueue();
  }

  ask(request: EtcdMessage, transport: Transport): void {
    const { method, tap } = this;
    let revoked: string | undefined;
    this.queue.request({
      args: argsOf(method, request),
      kind: method.kind,
      get ends() {
        return revoked;
      },
      turnMs: () => (method.kind === "renew" ? RENEWAL_TURN_MS : Infinity),
      run: async () => {
        const answer = this.isOver ? undefined : await this.exchange(request, transport);
        if (typeof answer !== "object") return answer;
        if ("error" in answer) return `error: ${answer.error}`;
        if (method.name === "GRANT" && answer.message.ID) tap.opened(answer.message.ID);
        if (method.name === "REVOKE") revoked = request.ID;
        return describeAnswer(method, answer.message);
      },
      fail: () => {
        if (this.isOver) return undefined;
        this.isOver = true;
        this.queue.reply(() => transport.refuse());
        return `error: ${INJECTED.message}`;
      },
    });
  }

  /** Something from the server: the running request's answer, or else its own word. */
  hear(answer: RpcResult, deliver: () => void): void {
    if (this.isOver) return;
    const { settle } = this;
    this.settle = undefined;
    if (settle) this.queue.reply(deliver);
    else this.queue.push(deliver);
    settle?.(answer);
  }

  /** What the client did to its stream, after the requests that it sent before. */
  inOrder(act: () => void): void {
    this.queue.request(handshake([], async () => void act()));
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

  private exchange(request: EtcdMessage, transport: Transport): Promise<RpcResult | string | undefined> | string {
    if (this.method.flow === "feed") {
      transport.send();
      return "sent";
    }
    const answer = new Promise<RpcResult | undefined>((resolve) => {
      this.settle = resolve;
    });
    if (this.method.flow === "queue") return this.join(request, transport, answer);
    transport.send();
    return answer;
  }

  /**
   * A waiter's request is over once its key is in the line, and the answer then comes as a push. So the history has
   * the keys in the order of their revisions, as it has for a lock that queues by itself.
   */
  private async join(
    { name = "", lease = NO_LEASE }: EtcdMessage,
    transport: Transport,
    answer: Promise<RpcResult | undefined>,
  ) {
    const gateway = new Gateway(this.tap.serverPort());
    const line = () =>
      gateway.range(`${atob(name)}/`, `${atob(name)}0`).then(
        ({ pairs }) => pairs,
        () => [],
      );
    // Given no lease, the server makes one.
    const others = lease === NO_LEASE ? (await line()).map((pair) => pair.lease) : undefined;
    const isOwn = (pair: Pair): boolean => (others ? !others.includes(pair.lease) : pair.lease === lease);
    if (!this.isOver) transport.send();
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
export const withMembersAt = (authority: string, list: EtcdMessage): EtcdMessage => ({
  ...list,
  members: (list.members ?? []).map((member) => ({ ...member, clientURLs: [`http://${authority}`] })),
});

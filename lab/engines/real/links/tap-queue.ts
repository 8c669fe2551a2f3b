import pTimeout from "p-timeout";
import type { KeyState } from "../../../model/keys.js";
import { SERVICES } from "../../../model/service.js";
import type { RequestQueue, ServerDirectory, TappedRequest } from "../../../services/contract/dialect.js";
import type { ServerEndpoint } from "../../../services/contract/endpoint.js";
import { stallingIfSlow } from "../../../services/sessions/slow-server.js";
import { inTime } from "../../../system/waiting.js";
import type { LinkContext } from "./link-context.js";

/** What the links from one client to one node share. */
export interface TapRoute extends Pick<ServerDirectory, "linkTo"> {
  readonly client: string;
  readonly index: number;
  /** Whether the next command that can fail is to. */
  failsNext: boolean;
}

/** What a connection needs of its link. */
export interface TapLink {
  readonly route: TapRoute;
  readonly endpoint: ServerEndpoint;
  /** How much longer a request that reached the tap at this time must wait. */
  holdMs(arrivedAt: number): number;
}

interface Connection {
  readonly closed: boolean;
  lastCommandAt: number | undefined;
  close(): void;
  windDown(): void;
}

interface Arrival {
  request: TappedRequest;
  arrivedAt: number;
}

/** A server keeps whole ms, and the lab ties its clock to the wall clock no closer. */
const CLOCK_DOUBT_MS = 2;
const BLOCKED = Symbol("blocked");

/** Runs requests strictly in order, each in its server's turn, and tells the director of each. */
export class TapQueue implements RequestQueue {
  private readonly arrivals: Arrival[] = [];
  private state: "idle" | "serving" | "blocked" = "idle";
  private outbox: (() => void)[] = [];
  /** A reply stays in the outbox until the director has heard of its command. */
  private unreported = false;
  /** And a push, until the lab has seen what the server is telling of. */
  private unseenPushes = 0;

  constructor(
    private readonly trial: LinkContext,
    private readonly link: TapLink,
    private readonly connection: Connection,
  ) {
    link.endpoint.meet?.(link.route.client);
  }

  get isBusy(): boolean {
    return this.state === "serving" || this.unseenPushes > 0;
  }

  get isQuiet(): boolean {
    return !this.isBusy && this.outbox.length === 0;
  }

  request(request: TappedRequest): void {
    if (this.connection.closed) return;
    this.arrivals.push({ request, arrivedAt: this.trial.clock.now() });
    if (this.state === "idle") this.serve().catch(this.trial.fail);
  }

  reply(deliver: () => void): void {
    this.outbox.push(deliver);
    if (this.state === "idle") this.flush();
    else this.unreported = true;
  }

  push(deliver: () => void): void {
    this.outbox.push(deliver);
    if (this.link.endpoint.tracker.catchUp) this.catchUp().catch(this.trial.fail);
    else this.flush();
  }

  private async catchUp(): Promise<void> {
    this.unseenPushes++;
    await this.inTurn(Infinity, async () => this.link.endpoint.tracker.catchUp?.());
    this.unseenPushes--;
    this.flush();
    this.connection.windDown();
  }

  private async serve(): Promise<void> {
    this.state = "serving";
    for (let next = this.arrivals.shift(); next && !this.connection.closed; next = this.arrivals.shift()) {
      await this.handle(next);
      this.unreported = false;
      this.flush();
    }
    this.state = "idle";
    this.connection.windDown();
  }

  private async handle(arrival: Arrival): Promise<void> {
    const { request, arrivedAt } = arrival;
    const { route, endpoint } = this.link;
    const { kind } = request;
    const isHandshake = kind === "handshake";
    const { reports } = endpoint.tracker;
    if (!isHandshake) {
      while (this.waitMs(arrivedAt, kind) > 0) await this.wait(arrivedAt, kind);
      if (this.isCutOff()) return;
      if (endpoint.tracker.reports !== reports) return this.handle(arrival);
      if (reports) this.trial.director.beforeCommand(route.client, route.index);
    }
    let promotedMeanwhile = false;
    let blocked: Promise<string | undefined> | undefined;
    const run = async (): Promise<void> => {
      const time = this.trial.clock.now();
      promotedMeanwhile = !isHandshake && endpoint.tracker.reports !== reports;
      if (promotedMeanwhile || (!isHandshake && reports && this.injectError(request, time))) return;
      const turnMs = endpoint.state === "isolated" ? 0 : (request.turnMs?.() ?? Infinity);
      const answer = request.run();
      const reply = turnMs === 0 ? BLOCKED : await this.within(turnMs, answer, request);
      if (reply === BLOCKED) blocked = answer;
      else await this.report(request, reply, time);
    };
    await this.inTurn(arrivedAt, run, kind);
    if (promotedMeanwhile) await this.handle(arrival);
    else if (blocked) await this.awaitBlocked(request, blocked);
  }

  private within(turnMs: number, answer: Promise<string | undefined>, request: TappedRequest) {
    const answerUnlessBlocked = async (): Promise<string | undefined | typeof BLOCKED> => {
      const reply = await pTimeout(answer, { milliseconds: turnMs, fallback: (): typeof BLOCKED => BLOCKED });
      if (reply !== BLOCKED || ((await this.link.endpoint.tracker.isWaiting?.(request)) ?? true)) return reply;
      return answerUnlessBlocked();
    };
    return inTime(`${SERVICES[this.trial.service].title} to answer ${request.args[0]}`, answerUnlessBlocked());
  }

  private async awaitBlocked(request: TappedRequest, blocked: Promise<string | undefined>): Promise<void> {
    this.state = "blocked";
    this.connection.windDown();
    const reply = await blocked;
    this.state = "serving";
    await this.inTurn(Infinity, () => this.report(request, reply, this.trial.clock.now()));
  }

  /** Runs `action` in the server's turn once nothing holds it back, or never if the connection closes. */
  private async inTurn(arrivedAt: number, action: () => Promise<unknown>, kind?: TappedRequest["kind"]): Promise<void> {
    const attempt = async (): Promise<boolean> => {
      if (this.waitMs(arrivedAt, kind) > 0) return false;
      if (this.isCutOff()) return true;
      await (this.link.endpoint.tracker.isPrompt ? stallingIfSlow(this.trial.clock, action) : action());
      return true;
    };
    while (!(await this.link.endpoint.turn(attempt))) await this.wait(arrivedAt, kind);
  }

  /** How long a request must wait unless an effect changes things. */
  private waitMs(arrivedAt: number, kind?: TappedRequest["kind"]): number {
    if (this.connection.closed) return 0;
    const { state } = this.link.endpoint;
    const isHeld =
      state === "stalled" ||
      (state === "electing" && kind !== "handshake") ||
      (state === "isolated" && kind === "write");
    return !this.trial.gate.isOpen || isHeld ? Infinity : this.link.holdMs(arrivedAt);
  }

  private wait(arrivedAt: number, kind?: TappedRequest["kind"]): Promise<void> {
    const ms = this.waitMs(arrivedAt, kind);
    return new Promise((resolve) => {
      this.trial.gate.atNextOpening(resolve);
      if (ms <= 0) resolve();
      else if (ms < Infinity) this.trial.clock.after(ms, resolve);
    });
  }

  /** A server that is stopped, or across a split, hangs up on whoever speaks to it. */
  private isCutOff(): boolean {
    if (!this.link.endpoint.admits(this.link.route.client)) this.connection.close();
    return this.connection.closed;
  }

  private injectError(request: TappedRequest, time: number): boolean {
    const reply = this.link.route.failsNext ? request.fail() : undefined;
    if (reply === undefined) return false;
    this.link.route.failsNext = false;
    this.record(request, reply, time, []);
    return true;
  }

  private async report(request: TappedRequest, reply: string | undefined, time: number): Promise<void> {
    if (reply === undefined || request.kind === "handshake") return;
    const { tracker, state } = this.link.endpoint;
    const changes = await tracker.changes(request, this.link.route.client, time);
    // Whatever an isolated member answers, the leader has not heard of the renewal.
    const isUnheard = state === "isolated" && request.kind === "renew";
    if (tracker.reports) this.record(request, reply, time, isUnheard ? [] : changes);
  }

  private record({ args }: TappedRequest, reply: string, time: number, changes: KeyState[]): void {
    const { client, index: node } = this.link.route;
    const doubtMs = this.trial.clock.now() - time + CLOCK_DOUBT_MS;
    this.connection.lastCommandAt = time;
    this.trial.director.afterCommand({ type: "command", time, client, node, args, reply, changes, doubtMs });
  }

  private flush(): void {
    this.trial.gate.whenOpen(() => {
      if (this.unreported || this.unseenPushes > 0 || this.connection.closed) return;
      for (const deliver of this.outbox.splice(0)) deliver();
    });
  }
}

import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { messageOf } from "../../model/errors.js";
import { range } from "../../model/numbers.js";
import { hasFault, SERVICES } from "../../model/service.js";
import { inTime, startLimiter, until } from "../../system/waiting.js";
import { ServerEndpoint, type Turn } from "../contract/endpoint.js";
import type { ServiceHost } from "../contract/host.js";
import type { EffectResult, ServerEffect, ServiceNode } from "../contract/node.js";
import type { RealServer } from "../contract/server.js";
import type { StartNodes } from "../contract/service.js";
import { type Loan, MemberPool, type Reuse } from "./member-pool.js";
import type { MemberConfig, Members } from "./members.js";
import type { Observe, Observer, ServiceSnapshot, StoredEntry } from "./observer.js";
import type { PeerNetwork } from "./peer-network.js";
import { Pinning } from "./pinning.js";
import { SessionTracker } from "./session-tracker.js";
import { stallingIfSlow } from "./slow-server.js";

const CLUSTER_SIZE = 3;
/** Only the story's times rest on this: the lab also looks before a client hears anything. */
const LOOK_EVERY_MS = 100;
const RETRY_MS = 20;

/** A start that is not worth saving mostly waits, for an election or the disk. */
const LIGHT_STARTS_PER_CORE = 2;

/** The nodes of a service that has sessions. */
export function ensembles(portsPerMember: number, observe: Observe, reuse?: Reuse): StartNodes<MemberConfig> {
  const pool = new MemberPool(reuse ? startLimiter() : pLimit(LIGHT_STARTS_PER_CORE * availableParallelism()), reuse);
  return (trial, { count, replicated, isolates, durable, empties, jumpsClock }) => {
    const size = replicated && hasFault(trial.service, "leader-loss") ? CLUSTER_SIZE : 1;
    const hasNetwork = isolates && size > 1;
    // Servers that are kept must suit any plan.
    const layout = { size, portsPerMember, hasNetwork, durable: durable || reuse !== undefined, jumpsClock };
    async function start(node: number): Promise<Ensemble> {
      // When a server loses its data its counters start again, and how far they fall must not rest on earlier trials.
      const loan = await pool.take(trial, layout, empties);
      return (await trial.scope.own(async () => new Ensemble(trial, observe, node, loan, reuse))).open();
    }
    return Promise.all(range(count).map(start));
  };
}

/** One server, or three that agree by consensus. A plan sees them as one node. */
class Ensemble implements ServiceNode {
  private readonly members: ServerEndpoint[];
  private readonly network: PeerNetwork | undefined;
  private living: ServerEndpoint[];
  private pinning: Pinning | undefined;
  private rejoining: Promise<void> | undefined;
  private readonly queue = pLimit(1);
  private readonly turn: Turn = (work) =>
    this.queue(() => (this.isDisrupted ? work() : stallingIfSlow(this.trial.clock, work)));
  /** Whether a fault has hit the service as a whole. From then on, a slow answer may be that fault's doing. */
  private isDisrupted = false;
  private readonly tracker: SessionTracker;
  private observer: Observer | undefined;
  private restart: Promise<unknown> | undefined;
  private keepsData = true;
  private lastLook: { term: string | undefined; askedAt: number } | undefined;
  private isSpoilt = false;
  private isOver = false;

  constructor(
    private readonly trial: ServiceHost<MemberConfig>,
    private readonly observerOf: Observe,
    node: number,
    loan: Loan,
    private readonly reuse: Reuse | undefined,
  ) {
    const { servers, network } = loan.members;
    this.network = network;
    loan.letGo = () => this.letGo(loan.members);
    this.tracker = new SessionTracker({
      look: () => this.look(),
      isWaiting: (session) => this.ask(async (observer) => observer.isWaiting?.(session) ?? true),
      now: () => trial.clock.now(),
      lapsed: (time, keys) => trial.noteLapse(time, node, keys),
    });
    this.members = servers.map((server) => new ServerEndpoint(server, this.tracker, this.turn));
    this.living = this.members;
  }

  endpointsForClient(): ServerEndpoint[] {
    return this.pinning ? [this.pinning.open()] : this.members;
  }

  get entry(): ServerEndpoint[] {
    return this.pinning?.endpoints ?? this.members;
  }

  /** The side that has the truth, and that the observer looks at. */
  private get majority(): ServerEndpoint[] {
    return this.living.filter(({ state }) => state !== "isolated");
  }

  async open(): Promise<this> {
    await this.awaitService();
    if (this.network) await this.pinClients(this.network);
    this.keepLooking();
    return this;
  }

  async apply(effect: ServerEffect): Promise<EffectResult> {
    if (effect.type === "rejoin") {
      this.rejoining = this.rejoin();
      return this.overWhen(this.rejoining);
    }
    await this.rejoining;
    if (effect.type !== "delete" && effect.type !== "isolate") this.isDisrupted = true;
    const result = this.turn(() => this.applyInTurn(effect).finally(() => this.pinning?.follow()));
    // Clients' commands wait for the service to be back, with the trial going on meanwhile.
    if (!["promote", "isolate", "start"].includes(effect.type)) return result;
    const isBack = this.turn(() => this.awaitService());
    isBack.catch(this.trial.fail);
    if (effect.type !== "start") return result;
    await result;
    return this.overWhen(isBack);
  }

  async dispose(): Promise<void> {
    this.isOver = true;
    this.dropObserver();
  }

  /** Ends the faults that are still in place. Members of which most are dead are not worth keeping. */
  private async letGo(members: Members): Promise<boolean> {
    await this.dispose();
    await Promise.allSettled([this.queue(() => {}), this.rejoining]);
    await this.restart;
    const inState = (state: ServerEndpoint["state"]): RealServer[] =>
      this.members.filter((member) => member.state === state).map(({ server }) => server);
    members.killed = inState("stopped");
    await Promise.all(inState("stalled").map((server) => server.thaw()));
    this.network?.heal();
    return !this.isSpoilt && !members.layout.jumpsClock && members.killed.length < this.members.length / 2;
  }

  private async look(): Promise<ServiceSnapshot> {
    const askedAt = performance.now();
    const snapshot = await this.ask((observer) => observer.look());
    const { term } = snapshot;
    // An election that no fault called for: the machine held the leader up, at some time since the last look.
    if (this.lastLook && this.lastLook.term !== term && !this.isDisrupted)
      this.trial.clock.stalledFor(performance.now() - this.lastLook.askedAt);
    this.lastLook = { term, askedAt };
    this.isSpoilt ||= snapshot.entries.some((entry) => this.reuse?.isSpoiltBy(entry));
    return snapshot;
  }

  /** The history has an outage end when the service answers again, and not when it begins to come back. */
  private overWhen(isBack: Promise<void>): EffectResult {
    return { election: { win: () => isBack, install: async () => this.tracker.without(() => false) } };
  }

  private async applyInTurn(effect: ServerEffect): Promise<EffectResult> {
    const { tracker } = this;
    // The servers may be another trial's by now.
    if (this.isOver) return {};
    switch (effect.type) {
      case "stall":
        return this.onEach("stalled", ({ server }) => server.freeze());
      case "unstall":
        return this.onEach("running", ({ server }) => server.thaw());
      case "stop":
        this.keepsData = effect.keepData;
        this.dropObserver();
        await this.onEach("stopped", (endpoint) => endpoint.kill());
        return { keys: tracker.without(({ sessionMs }) => !effect.keepData || sessionMs === null) };
      case "start":
        // Only begun here: a start can take seconds, and nothing else moves until an effect is in place.
        this.restart = Promise.all(this.living.map(({ server }) => server.restart(this.keepsData)));
        this.restart.catch(() => {});
        return this.onEach("running", async () => {});
      case "server-clock":
        await tracker.catchUp();
        return this.onEach("running", ({ server }) => server.jumpClock(effect.byMs));
      case "promote":
        return this.killLeader();
      case "isolate":
        return this.isolate(effect.memberOf);
      case "delete":
        return this.remove(effect.keys, effect.withSessions === true);
      default:
        throw new Error(`${SERVICES[this.trial.service].title} has no way to ${effect.type}.`);
    }
  }

  private async onEach(
    state: ServerEndpoint["state"],
    act: (endpoint: ServerEndpoint) => Promise<void>,
  ): Promise<EffectResult> {
    for (const endpoint of this.living) endpoint.state = state;
    await Promise.all(this.living.map(act));
    return {};
  }

  private async leader(): Promise<ServerEndpoint | undefined> {
    return this.majority[(await this.ask(async (observer) => observer.leader?.())) ?? 0];
  }

  private async pinClients(network: PeerNetwork): Promise<void> {
    const { members } = this;
    const leader = await this.leader();
    await until("the members to dial each other through the lab's proxies", () =>
      members.every((_, place) => network.carries(place)),
    );
    const followersFirst = members.toSorted((first, second) => Number(first === leader) - Number(second === leader));
    this.pinning = new Pinning(followersFirst, () => this.living);
  }

  private async isolate(client: string): Promise<EffectResult> {
    const { network, pinning } = this;
    if (!network || !pinning) throw new Error("A member can be cut off only from other members.");
    const member = pinning.memberOf(client);
    const leads = member === (await this.leader());
    network.isolate(this.members.indexOf(member));
    // ZooKeeper's members would wait out their sync limit, with no side to look at. This way they elect at once.
    if (leads) network.disconnect(this.members.indexOf(member));
    this.isDisrupted ||= leads;
    member.state = "isolated";
    this.dropObserver();
    return {};
  }

  /** It holds no turn while the member catches up, so only that member's clients wait. */
  private async rejoin(): Promise<void> {
    // The others' election ends first. A ZooKeeper that comes back into one can wait for followers in vain.
    await this.turn(() => {});
    if (this.isOver) return;
    const isolated = this.living.filter(({ state }) => state === "isolated");
    const observer = this.observe([...isolated, ...this.majority]);
    this.network?.heal();
    await this.retrying(() => observer.look()).finally(() => observer.close());
    await this.turn(async () => {
      await this.onEach("running", async () => {});
      this.pinning?.follow();
      this.dropObserver();
    });
  }

  private async killLeader(): Promise<EffectResult> {
    const leader = await this.leader();
    this.living = this.living.filter((endpoint) => endpoint !== leader);
    this.dropObserver();
    await leader?.kill();
    return {};
  }

  private async remove(keys: string[], withSessions: boolean): Promise<EffectResult> {
    const entries = this.tracker.entriesOf(keys);
    const sessions = new Set(withSessions ? entries.flatMap(({ session }) => session ?? []) : []);
    if (withSessions) for (const session of sessions) await this.ask((observer) => observer.endSession(session));
    else await this.ask((observer) => observer.delete(entries));
    const isTaken = ({ key, session = "" }: StoredEntry) => (withSessions ? sessions.has(session) : keys.includes(key));
    return { keys: this.tracker.without(isTaken) };
  }

  private async awaitService(): Promise<void> {
    await this.restart;
    await this.tracker.catchUp();
  }

  private keepLooking(): void {
    const look = async (): Promise<void> => {
      if (this.tracker.hasSessions && this.majority[0]?.state === "running") await this.tracker.catchUp();
    };
    // Not on the trial's clock, which has yet to start.
    setTimeout(() => this.isOver || this.turn(look).then(() => this.keepLooking(), this.trial.fail), LOOK_EVERY_MS);
  }

  private observe(members: ServerEndpoint[]): Observer {
    return this.observerOf(members.map(({ server }) => server.port));
  }

  private ask<Answer>(question: (observer: Observer) => Promise<Answer>): Promise<Answer> {
    return this.retrying(() => {
      this.observer ??= this.observe(this.majority);
      return question(this.observer);
    });
  }

  /** A service that is starting or electing turns its own observer away too. */
  private async retrying<Answer>(question: () => Promise<Answer>): Promise<Answer> {
    const what = `${SERVICES[this.trial.service].title} to answer`;
    let answer: Answer | undefined;
    let refusal: unknown;
    const isAnswered = async (): Promise<boolean> => {
      if (this.isOver) throw new Error("The trial is over.");
      try {
        answer = await inTime(what, question());
        return true;
      } catch (error) {
        refusal = error;
        return false;
      }
    };
    await until(what, isAnswered, RETRY_MS).catch((error) => {
      throw new Error(`${messageOf(error)} It last said: ${messageOf(refusal)}`);
    });
    return answer as Answer;
  }

  private dropObserver(): void {
    this.observer?.close();
    this.observer = undefined;
  }
}

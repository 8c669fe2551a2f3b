import type { Direction, Effect } from "../../model/effects.js";
import type { Nodes } from "../../model/fault-kinds.js";
import { clientOf, durationOf, type Fault, type FaultOf } from "../../model/faults.js";
import type { Cancelled } from "../../model/history.js";
import { isBoundToConnection, type Mark } from "../../model/marks.js";
import { range } from "../../model/numbers.js";
import type { WorkFaults } from "../../workload/contract.js";

/** A fault as it landed: the servers that it hit, what to do now, and what to do when it heals. */
export interface Strike {
  nodes: number[];
  effects: Effect[];
  heal?: () => Effect[];
  /** Clients whose locks go with the connections that it closes. */
  losingSessions?: string[];
  cancelled?: Cancelled;
}

/** What the nemesis needs to know of the trial. */
export interface Targets {
  nodes: number;
  replicas: boolean;
  /** Whether a failover takes an election, and leaves no replica. */
  elects: boolean;
  /** Whether the client's process is running or paused. */
  isAlive(client: string): boolean;
  /** Picks the client's acquire or release that a cancel hits, and notes that it did. */
  cancel(client: string): Cancelled | undefined;
  /** What clients hold on the servers now. */
  leases(): Mark[];
  /** A key of the lock, for when nobody holds it. */
  lockKey(): string;
  /** Whether a lease can go with its connection. */
  endsSessionsByDisconnection: boolean;
}

/** A lasting effect on one thing, such as a link in one direction, and its undoing. */
interface LastingEffect {
  id: string;
  /** Two faults can share a thing only if they do the same to it. */
  value: number;
  on: Effect | Effect[];
  off?: Effect;
}

const outage = (node: number, keepData: boolean, silently?: boolean): [Effect, Effect] => [
  { type: "stop", node, keepData, silently },
  { type: "start", node },
];

/** Turns faults into effects, and keeps overlapping faults from undoing each other. */
export class Nemesis {
  private readonly lasting = new Map<string, { value: number; holders: number }>();
  private readonly work = new Map<string, WorkFaults>();

  private hasElected = false;
  private key: string | undefined;

  constructor(private readonly targets: Targets) {}

  workFaults(client: string): WorkFaults | undefined {
    return this.work.get(client);
  }

  /** Gives nothing when there is nothing to hit: the fault has missed. */
  strike(fault: Fault): Strike | undefined {
    const strike = this.aim(fault);
    return strike && this.targets.endsSessionsByDisconnection ? this.withLostSessions(fault, strike) : strike;
  }

  /** No lock that goes with its connection can tell its holder in time, so closing that connection is a design fault. */
  private withLostSessions(fault: Fault, strike: Strike): Strike {
    if (fault.kind !== "reset" && fault.kind !== "server-down") return strike;
    const isHit = ({ node, writer }: Mark): boolean =>
      strike.nodes.includes(node) && (clientOf(fault) ?? writer) === writer;
    const lost = this.targets.leases().filter((mark) => isBoundToConnection(mark) && isHit(mark));
    const endings = fault.kind === "reset" ? this.deletions(lost, true) : [];
    return {
      ...strike,
      effects: [...strike.effects, ...endings],
      losingSessions: [...new Set(lost.map(({ writer }) => writer))],
    };
  }

  private aim(fault: Fault): Strike | undefined {
    switch (fault.kind) {
      case "pause": {
        const { client } = fault;
        if (!this.targets.isAlive(client)) return undefined;
        const off: Effect = { type: "resume", client };
        return this.hold([], [{ id: `pause ${client}`, value: 0, on: { type: "pause", client }, off }]);
      }
      case "kill":
        return this.onClient({ type: "kill", client: fault.client });
      case "client-vanish":
        return this.onClient({ type: "kill", client: fault.client, silently: true });
      case "client-clock-jump":
        return this.onClient({ type: "client-clock", client: fault.client, byMs: fault.byMs });
      case "work-throws":
        return this.onWork(fault.client, { throws: true });
      case "cancel": {
        const { client } = fault;
        const cancelled = this.targets.cancel(client);
        return cancelled && { nodes: [], effects: [{ type: "cancel", client, call: cancelled.call }], cancelled };
      }
      case "hung-holder":
        return this.onWork(fault.client, { hangs: true });
      case "late-write":
        return this.onWork(fault.client, { lateWriteMs: fault.ms });
      case "delay":
        return this.slowLinks(fault, [fault.direction], fault.ms >= durationOf(fault) ? Infinity : fault.ms);
      case "partition":
        return this.slowLinks(fault, ["requests", "replies"], Infinity);
      case "reset":
        return this.resetLinks(fault.client, this.select(fault.nodes), durationOf(fault) > 0, fault.abrupt);
      case "error-reply":
        return this.once(this.select(fault.nodes), (node) => ({ type: "fail-next", client: fault.client, node }));
      case "script-flush":
        return this.once(this.running(fault.nodes), (node) => ({ type: "flush-scripts", node }));
      case "eviction":
        return this.once(this.running(fault.nodes), (node) => ({ type: "evict", node }));
      case "server-clock-jump": {
        const key = this.targets.elects ? this.aimedKey(fault.nodes) : undefined;
        return this.once(this.running(fault.nodes), (node) => ({ type: "server-clock", byMs: fault.byMs, key, node }));
      }
      case "failover":
        return this.failOver(this.replicated(fault.nodes), fault);
      case "force-unlock": {
        const effects = this.deletions(this.leasesOf(fault.client), false);
        return effects.length > 0 ? { nodes: effects.map(({ node }) => node), effects } : undefined;
      }
      case "session-loss": {
        const cut = this.resetLinks(fault.client, this.running(undefined), false);
        return cut && { ...cut, effects: [...cut.effects, ...this.deletions(this.leasesOf(fault.client), true)] };
      }
      case "leader-loss": {
        const nodes = this.replicated(fault.nodes);
        this.hasElected ||= nodes.length > 0;
        return this.once(nodes, (node) => ({ type: "promote", node }));
      }
      case "member-partition":
        // With a member cut off, the loss of another would leave no majority.
        return this.takeOut(this.replicated(undefined), (node) => [
          { type: "isolate", node, memberOf: fault.client },
          { type: "rejoin", node },
        ]);
      case "replication-lag": {
        const ms = fault.ms >= durationOf(fault) ? Infinity : fault.ms;
        return this.holdEach(this.replicated(fault.nodes), (node) => ({
          id: `replication ${node}`,
          value: ms,
          on: { type: "replication-latency", node, ms },
          off: { type: "replication-latency", node, ms: 0 },
        }));
      }
      case "server-stall":
        return this.takeOut(fault.nodes, (node) => [
          { type: "stall", node },
          { type: "unstall", node },
        ]);
      case "server-down":
        return this.takeOut(fault.nodes, (node) => outage(node, true, fault.vanishes));
      case "restart-empty":
        return this.takeOut(fault.nodes, (node) => outage(node, false));
      case "server-error":
        return this.takeOut(fault.nodes, (node) => {
          const state = { type: "lasting-error", node, error: fault.error, forMs: fault.forMs } as const;
          const restart = fault.error === "LOADING" ? outage(node, true) : [];
          return [[...restart, { ...state, on: true }], { ...state, on: false }];
        });
      default:
        return fault satisfies never;
    }
  }

  private leasesOf(client: string): Mark[] {
    return this.targets.leases().filter(({ writer }) => writer === client);
  }

  private deletions(marks: readonly Mark[], withSessions: boolean): (Effect & { type: "delete" })[] {
    return this.running(undefined).flatMap((node) => {
      const keys = marks.filter((mark) => mark.node === node).map(({ key }) => key);
      return keys.length > 0 ? [{ type: "delete", node, keys, ...(withSessions && { withSessions }) }] : [];
    });
  }

  private select(nodes: Nodes | undefined): number[] {
    const all = range(this.targets.nodes);
    if (nodes === undefined) return all;
    if (Array.isArray(nodes)) return all.filter((node) => nodes.includes(node));
    const marks = this.leasesOf(nodes.grantedTo);
    const granting = all.filter((node) => marks.some((mark) => mark.node === node));
    // A lock that leaves no mark is still hit somewhere.
    return (granting.length > 0 ? granting : all).slice(0, nodes.count ?? 1);
  }

  private running(nodes: Nodes | undefined): number[] {
    return this.select(nodes).filter((node) => !this.lasting.has(`server ${node}`));
  }

  private replicated(nodes: Nodes | undefined): number[] {
    return this.targets.replicas && !this.hasElected ? this.running(nodes) : [];
  }

  /** It picks one of a Cluster's masters, and always the same, since a history has one clock for each node. */
  private aimedKey(aim: Nodes | undefined): string {
    const aimedAt = aim && !Array.isArray(aim) ? this.leasesOf(aim.grantedTo) : [];
    this.key ??= (aimedAt[0] ?? this.targets.leases()[0])?.key ?? this.targets.lockKey();
    return this.key;
  }

  private failOver(nodes: number[], { nodes: aim, reachedBy }: FaultOf<"failover">): Strike | undefined {
    if (!this.targets.elects) return this.once(nodes, (node) => ({ type: "promote", node }));
    const key = this.aimedKey(aim);
    this.hasElected ||= nodes.length > 0;
    // Until the election is over there is no master for another fault to hit.
    return this.takeOut(nodes, (node) => [{ type: "promote", node, reachedBy, key }]);
  }

  private onClient(effect: Effect & { client: string }): Strike | undefined {
    return this.targets.isAlive(effect.client) ? { nodes: [], effects: [effect] } : undefined;
  }

  private onWork(client: string, faults: WorkFaults): Strike {
    this.work.set(client, { ...this.work.get(client), ...faults });
    return { nodes: [], effects: [] };
  }

  private once(nodes: number[], effect: (node: number) => Effect): Strike | undefined {
    return nodes.length > 0 ? { nodes, effects: nodes.map(effect) } : undefined;
  }

  private takeOut(
    nodes: Nodes | undefined,
    effects: (node: number) => [on: LastingEffect["on"], off?: Effect],
  ): Strike | undefined {
    return this.holdEach(this.running(nodes), (node) => {
      const [on, off] = effects(node);
      return { id: `server ${node}`, value: 0, on, off };
    });
  }

  private slowLinks(
    { client, nodes }: { client: string; nodes?: Nodes | undefined },
    directions: Direction[],
    ms: number,
  ): Strike | undefined {
    return this.holdEach(this.select(nodes), (node) =>
      directions.map((direction) => ({
        id: `${direction} ${node} ${client}`,
        value: ms,
        on: { type: "latency", client, node, direction, ms },
        off: { type: "latency", client, node, direction, ms: 0 },
      })),
    );
  }

  private resetLinks(client: string, nodes: number[], isLasting: boolean, abrupt?: boolean): Strike | undefined {
    const reset = (node: number): Effect => ({ type: "reset", client, node, abrupt });
    if (!isLasting) return this.once(nodes, reset);
    const strike = this.holdEach(nodes, (node) => ({
      // Toxiproxy lets go of held requests when a second toxic joins them, so this shares a link with no delay.
      id: `requests ${node} ${client}`,
      value: -1,
      on: { type: "refuse", client, node, on: true },
      off: { type: "refuse", client, node, on: false },
    }));
    return strike && { ...strike, effects: [...strike.effects, ...strike.nodes.map(reset)] };
  }

  private holdEach(nodes: number[], effectsOn: (node: number) => LastingEffect | LastingEffect[]): Strike | undefined {
    const isFree = ({ id, value }: LastingEffect): boolean => (this.lasting.get(id)?.value ?? value) === value;
    const free = nodes.filter((node) => [effectsOn(node)].flat().every(isFree));
    return free.length > 0 ? this.hold(free, free.flatMap(effectsOn)) : undefined;
  }

  private hold(nodes: number[], lasting: LastingEffect[]): Strike {
    const begins = ({ id, value }: LastingEffect): boolean => {
      const holders = (this.lasting.get(id)?.holders ?? 0) + 1;
      this.lasting.set(id, { value, holders });
      return holders === 1;
    };
    const ends = ({ id }: LastingEffect): boolean => {
      const held = this.lasting.get(id);
      return held !== undefined && --held.holders === 0 && this.lasting.delete(id);
    };
    return {
      nodes,
      effects: lasting.filter(begins).flatMap(({ on }) => on),
      heal: () => lasting.filter(ends).flatMap(({ off }) => off ?? []),
    };
  }
}

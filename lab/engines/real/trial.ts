import type { Aftermath, Effect } from "../../model/effects.js";
import { messageOf } from "../../model/errors.js";
import { clientOf, killsClient } from "../../model/faults.js";
import type { History, RealEngineName } from "../../model/history.js";
import type { Learned } from "../../model/learned.js";
import type { Plan } from "../../model/plan.js";
import type { ServiceName } from "../../model/service.js";
import { type ClientProgram, environmentFor } from "../../sandbox/connect-lock.js";
import type { Dialect } from "../../services/contract/dialect.js";
import type { EffectResult, ServiceNode } from "../../services/contract/node.js";
import { nodeOptionsOf } from "../../services/contract/node.js";
import type { StartNodes } from "../../services/contract/service.js";
import { type RequestReader, withTrace } from "../../source/traced-history.js";
import { LabClock } from "../../system/lab-clock.js";
import { unsupportedFault } from "../../system/programs.js";
import { Scope } from "../../system/scope.js";
import type { SilenceLimits } from "../../system/silence.js";
import type { CallOrder } from "../../workload/steps.js";
import { Director } from "../director/director.js";
import { contextFor, type World } from "../director/world.js";
import { ProgramError } from "./clients/exec/protocol.js";
import { ProgramSilent } from "./clients/exec/running-program.js";
import type { StartClient } from "./clients/start-client.js";
import type { ClientContext, TrialClient, TrialWatcher } from "./clients/trial-client.js";
import { EffectGate } from "./links/effect-gate.js";
import type { ProxiedLink } from "./links/link.js";
import type { LinkContext } from "./links/link-context.js";
import { ClientRoute } from "./links/route.js";
import { needsRelays } from "./links/tcp-relay.js";
import type { Site } from "./site/site.js";

const ROUND_TRIP_MS = 50;

type NodeResult = EffectResult & { node: number };

/** What all the trials of one engine share. */
export interface EngineContext {
  engine: RealEngineName;
  service: ServiceName;
  site: Site;
  dialect: Dialect;
  requests: RequestReader;
  startNodes: StartNodes;
  startClient: StartClient;
  silenceLimits: SilenceLimits;
}

/** The world of one plan on real servers and processes. */
export class RealTrial implements World {
  private readonly context: LinkContext & ClientContext;
  /** Apart from the rest, since clients close while their servers still answer. */
  private readonly clientScope = new Scope();
  private readonly clients = new Map<string, Promise<TrialClient>>();
  private readonly routes = new Map<string, Promise<ClientRoute[]>>();
  private nodes: ServiceNode[] = [];
  private hasFaultFired = false;
  private readonly history: Promise<History>;
  private end: (history: History) => void = () => {};

  constructor(
    private readonly shared: EngineContext,
    private readonly program: ClientProgram,
    private readonly plan: Plan,
    learned?: Learned,
    isTraced = false,
    watcher: TrialWatcher = {},
  ) {
    this.history = new Promise((resolve) => {
      this.end = resolve;
    });
    const setting = {
      engine: shared.engine,
      service: program.service,
      nodes: program.nodes,
      roundTripMs: ROUND_TRIP_MS,
      learned,
    };
    const director = new Director(plan, setting, this, this.end);
    const clock = new LabClock((time, ms) => {
      director.note({ type: "stall", time, ms });
      watcher.stalled?.(ms);
    }, this.fail);
    const { service, site, dialect, silenceLimits } = shared;
    const scope = new Scope();
    this.context = {
      service,
      dialect,
      silenceLimits,
      watcher,
      director,
      clock,
      scope,
      gate: new EffectGate(),
      notes: isTraced ? [] : undefined,
      hasRelays: needsRelays(plan),
      forwarding: site.forwarding,
      startServer: (mode, jumpsClock) => scope.own(() => site.startServer({ mode, jumpsClock, onDeath: this.fail })),
      startLastingServer: site.startServer,
      startProxy: (port) => scope.own(() => site.toxiproxy.proxyTo(port)),
      noteLapse: (time, node, keys) => director.note({ type: "lapse", time, node, keys }),
      fail: this.fail,
    };
  }

  readonly fail = (error: unknown): void => {
    this.context.director.fail({
      kind: error instanceof ProgramError && !(error instanceof ProgramSilent) ? "lock-file" : "harness",
      message: messageOf(error),
    });
  };

  /** Resolves when the trial is over and all that it started has ended. */
  async run(): Promise<History> {
    const unsupported = unsupportedFault(this.shared.engine, this.plan);
    if (unsupported) this.context.director.fail({ kind: "unsupported", message: unsupported });
    else this.start().catch(this.fail);
    const stopListening = this.shared.site.onStall((ms) => this.context.clock.stalledFor(ms));
    const history = await this.history;
    stopListening();
    this.context.clock.stop();
    await this.clientScope.close();
    await this.context.scope.close();
    for (const client of await Promise.allSettled(this.clients.values()))
      if (client.status === "fulfilled") client.value.linksClosed?.();
    const { notes } = this.context;
    return notes && "bundle" in this.program
      ? withTrace(history, notes, this.program.bundle, this.shared.requests)
      : history;
  }

  now(): number {
    return this.context.clock.now();
  }

  after(ms: number, run: () => void): () => void {
    return this.context.clock.after(ms, run);
  }

  connect(name: string, done: (failure?: string) => void): void {
    const connect = async (): Promise<void> => {
      const [client, routes] = await Promise.all([this.client(name), this.routesOf(name)]);
      const servers = routes.flatMap((route) => route.entry);
      const links = routes.flatMap((route) => route.links);
      const context = contextFor(this.plan, servers);
      done(await client.connect(context, environmentFor(context.servers[0], this.program), links));
    };
    connect().catch(this.fail);
  }

  call(order: CallOrder): void {
    this.client(order.client).then((client) => client.call(order), this.fail);
  }

  apply(effects: readonly Effect[], done: (aftermath: Aftermath[]) => void): void {
    this.hasFaultFired = true;
    const nodeOf = (effect: Effect): number | undefined => ("node" in effect ? effect.node : undefined);
    const applyOn = async (node: number | undefined): Promise<NodeResult[]> => {
      const results: NodeResult[] = [];
      for (const effect of effects) if (nodeOf(effect) === node) results.push(...(await this.applyOne(effect)));
      return results;
    };
    // Behind a shut gate nobody can tell the order of effects on different servers, so those are applied at once.
    const applyAll = async (): Promise<void> =>
      this.conclude((await Promise.all([...new Set(effects.map(nodeOf))].map(applyOn))).flat(), done);
    this.context.gate.shutFor(() => this.context.clock.whileHeldUp(applyAll)).catch(this.fail);
  }

  /** The gate is open during an election, and shuts again while the new master takes over. */
  private conclude(results: NodeResult[], done: (aftermath: Aftermath[]) => void): void {
    const aftermath = results.flatMap(({ node, keys }) => (keys ? [{ node, keys }] : []));
    const electing = results.find(({ election }) => election);
    if (electing?.election) {
      const { node, election } = electing;
      const install = async (): Promise<void> => done([...aftermath, { node, keys: await election.install() }]);
      election
        .win()
        .then(() => this.context.gate.shutFor(install))
        .catch(this.fail);
    } else {
      done(aftermath);
    }
  }

  /** Has all that the plan names ready before time 0, so that a late client connects at once. */
  private async start(): Promise<void> {
    const { context, plan } = this;
    const names = plan.clients.map(({ name }) => name);
    const startServers = async (): Promise<void> => {
      this.nodes = await this.shared.startNodes(context, nodeOptionsOf(plan, this.program.nodes));
      await Promise.all(names.map((name) => this.routesOf(name)));
    };
    await Promise.all([startServers(), ...names.map((name) => this.client(name))]);
    await context.watcher.began?.();
    context.clock.start();
    context.director.start();
  }

  private async applyOne(effect: Effect): Promise<NodeResult[]> {
    if (effect.type === "cancel") {
      await (await this.client(effect.client)).cancel(effect.call);
    } else if (!("node" in effect)) {
      if (effect.type === "kill" && effect.silently)
        for (const { links } of await this.routesOf(effect.client))
          for (const { relay } of links) relay?.clientVanishes();
      (await this.client(effect.client)).apply(effect);
    } else if ("client" in effect) {
      await (await this.routesOf(effect.client))[effect.node]?.apply(effect);
    } else {
      const { node } = effect;
      if (effect.type === "stop" && effect.silently)
        for (const { relay } of await this.linksTo(node)) relay?.serverVanishes();
      const result = await this.nodes[node]?.apply(effect);
      await Promise.all((await this.linksTo(node)).map((link) => link.followServer()));
      return [{ node, ...result }];
    }
    return [];
  }

  private async linksTo(node: number): Promise<ProxiedLink[]> {
    return (await Promise.all(this.routes.values())).flatMap((routes) => routes[node]?.links ?? []);
  }

  private client(name: string): Promise<TrialClient> {
    const start = async (): Promise<TrialClient> => {
      const own = this.plan.faults.filter((fault) => clientOf(fault) === name);
      const jumpsClock = own.some(({ kind }) => kind === "client-clock-jump");
      const needsOwnProcess = jumpsClock || own.some((fault) => fault.kind === "pause" || killsClient(fault));
      const planned = this.plan.clients.find((client) => client.name === name);
      const joins = planned ? (planned.late ? "late" : "early") : "last";
      const role = { name, jumpsClock, needsOwnProcess, joins, hasFaultFired: () => this.hasFaultFired } as const;
      return this.shared.startClient(this.context, this.program, role);
    };
    const client = this.clients.get(name) ?? this.clientScope.own(start);
    this.clients.set(name, client);
    return client;
  }

  private routesOf(name: string): Promise<ClientRoute[]> {
    const routes =
      this.routes.get(name) ??
      Promise.all(this.nodes.map((node, index) => ClientRoute.open(this.context, name, index, node)));
    this.routes.set(name, routes);
    return routes;
  }
}

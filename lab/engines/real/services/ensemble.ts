import pLimit from "p-limit";
import { messageOf } from "../../../model/errors.js";
import { hasFault, SERVICES } from "../../../model/service.js";
import { Endpoint } from "../nodes/endpoint.js";
import type { NodeOptions, Outcome, ServerEffect, ServiceNode } from "../nodes/node.js";
import type { ServerProcess } from "../servers/server.js";
import { ownServer, type TrialContext } from "../trial-context.js";
import { inTime, startLimiter, until } from "../waiting.js";
import type { Driver, Observer } from "./contract.js";
import { reservePorts } from "./ports.js";
import { SessionWitness } from "./session-witness.js";

const CLUSTER_SIZE = 3;
/** Only the story's times rest on this: the lab also looks before a client hears anything. */
const LOOK_EVERY_MS = 100;
const RETRY_MS = 20;

const starting = startLimiter();

/** One server of a service other than Redis, or three that agree by consensus. A plan sees them as one node. */
export class Ensemble implements ServiceNode {
  readonly endpoints: Endpoint[];
  readonly entry: Endpoint[];
  private living: Endpoint[];
  private readonly turn = pLimit(1);
  private readonly witness: SessionWitness;
  private observer: Observer | undefined;
  private restart: Promise<unknown> | undefined;
  private keepsData = true;
  private isOver = false;

  private constructor(
    private readonly trial: TrialContext,
    private readonly driver: Driver,
    node: number,
    servers: ServerProcess[],
  ) {
    const { clock, director } = trial;
    this.witness = new SessionWitness({
      look: () => this.ask((observer) => observer.look()),
      isWaiting: (session) => this.ask(async (observer) => observer.isWaiting?.(session) ?? true),
      now: () => clock.now(),
      lapsed: (time, keys) => director.note({ type: "lapse", time, node, keys }),
    });
    this.endpoints = servers.map((server) => new Endpoint(server, this.witness, undefined, this.turn));
    this.entry = this.endpoints;
    this.living = this.endpoints;
  }

  static start(trial: TrialContext, driver: Driver, node: number, options: NodeOptions): Promise<Ensemble> {
    return starting(async () => {
      const size = options.replicated && hasFault(trial.service, "leader-loss") ? CLUSTER_SIZE : 1;
      const reserving = Array.from({ length: size }, () => trial.scope.own(() => reservePorts(driver.portsPerMember)));
      const ports = (await Promise.all(reserving)).map((reservation) => reservation.ports);
      const servers = await Promise.all(
        ports.map((_, index) => ownServer(trial, { index, ports, durable: options.durable }, options.jumpsClock)),
      );
      const ensemble = await trial.scope.own(async () => new Ensemble(trial, driver, node, servers));
      await ensemble.awaitService();
      ensemble.keepLooking();
      return ensemble;
    });
  }

  async apply(effect: ServerEffect): Promise<Outcome> {
    const outcome = this.turn(() => this.bringAbout(effect));
    // Clients' commands wait for the service to be back, with the trial going on meanwhile.
    if (effect.type !== "promote" && effect.type !== "start") return outcome;
    const isBack = this.turn(() => this.awaitService());
    isBack.catch(this.trial.fail);
    if (effect.type === "promote") return outcome;
    // The history has the outage end when the service answers again, and not when its process begins.
    await outcome;
    return { election: { win: () => isBack, install: async () => this.witness.without(() => false) } };
  }

  async dispose(): Promise<void> {
    this.isOver = true;
    await this.dropObserver();
  }

  private async bringAbout(effect: ServerEffect): Promise<Outcome> {
    const { witness } = this;
    switch (effect.type) {
      case "stall":
        return this.onEach("stalled", ({ server }) => server.freeze());
      case "unstall":
        return this.onEach("running", ({ server }) => server.thaw());
      case "stop":
        this.keepsData = effect.keepData;
        await this.dropObserver();
        await this.onEach("stopped", (endpoint) => endpoint.kill());
        return { keys: witness.without(({ sessionMs }) => !effect.keepData || sessionMs === null) };
      case "start":
        // Only begun here: a start can take seconds, and nothing else moves until an effect is in place.
        this.restart = Promise.all(this.living.map(({ server }) => server.restart(this.keepsData)));
        this.restart.catch(() => {});
        return this.onEach("running", async () => {});
      case "server-clock":
        await witness.catchUp();
        return this.onEach("running", ({ server }) => server.jumpClock(effect.byMs));
      case "promote":
        return this.killLeader();
      case "delete":
        return this.remove(effect.keys, effect.withSessions === true);
      default:
        throw new Error(`${SERVICES[this.trial.service].title} has no way to ${effect.type}.`);
    }
  }

  private async onEach(state: Endpoint["state"], act: (endpoint: Endpoint) => Promise<void>): Promise<Outcome> {
    for (const endpoint of this.living) endpoint.state = state;
    await Promise.all(this.living.map(act));
    return {};
  }

  private async killLeader(): Promise<Outcome> {
    const leader = this.living[(await this.ask(async (observer) => observer.leader?.())) ?? 0];
    this.living = this.living.filter((endpoint) => endpoint !== leader);
    await this.dropObserver();
    await leader?.kill();
    return {};
  }

  private async remove(keys: string[], withSessions: boolean): Promise<Outcome> {
    const entries = this.witness.entriesOf(keys);
    const sessions = new Set(withSessions ? entries.flatMap(({ session }) => session ?? []) : []);
    if (withSessions) for (const session of sessions) await this.ask((observer) => observer.endSession(session));
    else await this.ask((observer) => observer.delete(entries));
    return {
      keys: this.witness.without(({ key, session = "" }) =>
        withSessions ? sessions.has(session) : keys.includes(key),
      ),
    };
  }

  private async awaitService(): Promise<void> {
    await this.restart;
    await this.witness.catchUp();
  }

  private keepLooking(): void {
    const look = async (): Promise<void> => {
      if (this.witness.hasSessions && this.living[0]?.state === "running") await this.witness.catchUp();
    };
    // Not on the trial's clock, which has yet to start.
    setTimeout(() => this.isOver || this.turn(look).then(() => this.keepLooking(), this.trial.fail), LOOK_EVERY_MS);
  }

  /** A service that is starting or electing turns its own observer away too. */
  private async ask<Answer>(question: (observer: Observer) => Promise<Answer>): Promise<Answer> {
    const what = `${SERVICES[this.trial.service].title} to answer`;
    let answer: Answer | undefined;
    let refusal: unknown;
    const isAnswered = async (): Promise<boolean> => {
      if (this.isOver) throw new Error("The trial is over.");
      this.observer ??= this.driver.observe(this.living.map(({ server }) => server.port));
      try {
        answer = await inTime(what, question(this.observer));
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

  private async dropObserver(): Promise<void> {
    const { observer } = this;
    this.observer = undefined;
    await observer?.close();
  }
}

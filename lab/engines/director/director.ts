import { deploymentOf } from "../../model/deployment.js";
import { durationOf, type Fault, killsClient } from "../../model/faults.js";
import type {
  CommandEvent,
  CrashKind,
  EngineName,
  History,
  HistoryEvent,
  LapseEvent,
  Problem,
  StallEvent,
} from "../../model/history.js";
import { DEFAULT_KEY } from "../../model/keys.js";
import type { Learned } from "../../model/learned.js";
import { Ledger } from "../../model/ledger.js";
import { MAX_TRIAL_EVENTS } from "../../model/limits.js";
import { LiveMarks } from "../../model/live-marks.js";
import { mayBeLock } from "../../model/marks.js";
import { nameOn } from "../../model/patterns.js";
import { firstKeyOf, hangLimitMs, type Plan } from "../../model/plan.js";
import { SERVICES, type ServiceName } from "../../model/service.js";
import type { Directive, Note, StepReport } from "../../workload/steps.js";
import { Callers } from "./callers.js";
import { Nemesis } from "./nemesis.js";
import { takingAway } from "./take-away.js";
import { type Triggered, Triggers } from "./triggers.js";
import type { World } from "./world.js";

export interface TrialSetting {
  engine: EngineName;
  /** Default `redis`. */
  service?: ServiceName;
  nodes: number;
  roundTripMs: number;
  learned?: Learned | undefined;
}

/**
 * Runs one plan in either engine's world, and writes its history. The engine reports what clients and servers do
 * through the public methods; the director answers with calls and effects.
 */
export class Director {
  private readonly events: HistoryEvent[] = [];
  private readonly marks: LiveMarks;
  private readonly triggers: Triggers;
  private readonly nemesis: Nemesis;
  private readonly callers: Callers;
  private readonly timers: (() => void)[] = [];
  /** Timers and effects that the trial must see the end of. */
  private pending = 0;
  private stage: "connecting" | "running" | "after-plan" | "over" = "connecting";
  private hasFaultFired = false;
  private lastActivity = 0;
  private lastEventTime = 0;
  private isInOrder = true;

  constructor(
    private readonly plan: Plan,
    private readonly setting: TrialSetting,
    private readonly world: World,
    private readonly onEnd: (history: History) => void,
  ) {
    // Only the checks ask when a member of a semaphore runs out, so the permits do not matter here.
    this.marks = new LiveMarks(new Ledger({ ...setting, plan, permits: 1 }));
    const schedule = (ms: number, run: () => void): void => this.schedule(ms, run);
    this.triggers = new Triggers({
      schedule,
      after: (ms, run) => this.after(ms, run),
      asOne: (run) => this.asOne(run),
    });
    const elects = deploymentOf(plan) !== "standalone";
    this.nemesis = new Nemesis({
      nodes: setting.nodes,
      replicas: plan.replicas === true || elects,
      elects,
      isAlive: (client) => this.callers.isAlive(client),
      cancel: (client) => this.callers.cancel(client),
      leases: () => this.marks.at(world.now()).filter((mark) => mayBeLock(mark, setting.learned)),
      lockKey: () => nameOn(firstKeyOf(plan), setting.learned?.parts[0]?.key ?? [DEFAULT_KEY]).join(""),
      endsSessionsByDisconnection: SERVICES[setting.service ?? "redis"].sessionsEndBy === "disconnection",
    });
    this.callers = new Callers(world, {
      plan,
      nodes: setting.nodes,
      roundTripMs: setting.roundTripMs,
      marks: this.marks,
      now: () => world.now(),
      schedule,
      record: (event) => this.record(event),
      stepped: (client, step) => this.triggers.step(client, step),
      workFaults: (client) => this.nemesis.workFaults(client),
      hasFaultFired: () => this.hasFaultFired,
      end: () => this.end(),
      changed: () => this.advance(),
    });
  }

  start(): void {
    this.watchForHangs();
    const early = this.plan.clients.filter((client) => !client.late);
    let waiting = early.length;
    if (waiting === 0) this.begin();
    for (const { name } of early) {
      this.callers.connect(name, (failure) => {
        if (failure !== undefined) this.fail({ kind: "lock-file", message: failure });
        else if (--waiting === 0) this.begin();
      });
    }
  }

  /** A command that is no handshake has reached its server. Effects that this brings about come before it runs. */
  beforeCommand(client: string, node: number): void {
    this.triggers.command(client, node, "before");
  }

  /** The command ran, or got an injected error. Effects that this brings about come before its reply leaves. */
  afterCommand(event: CommandEvent): void {
    this.record(event);
    this.triggers.command(event.client, event.node, "after");
  }

  /** A client has closed a connection. */
  hungUp(client: string, lastCommandAt: number | undefined): void {
    if (this.plan.experiment && lastCommandAt !== undefined)
      this.record({ type: "hang-up", time: this.world.now(), client, lastCommandAt });
  }

  step(report: StepReport): Directive {
    return this.stage === "over" ? "hang" : this.callers.step(report);
  }

  note(note: Note | StallEvent | LapseEvent): void {
    if (note.type === "misuse") this.fail({ kind: "lock-file", message: note.message });
    else if (note.type === "return") this.callers.returned(note);
    else this.record(note);
  }

  /** The lock's code ended its client's process. */
  crashed(client: string, how: CrashKind, message: string): void {
    if (this.stage === "connecting") {
      this.fail({ kind: "lock-file", message: `The lock ended its process before its first call: ${message}` });
    } else if (this.callers.isAlive(client)) {
      this.record({ type: "crash", time: this.world.now(), client, how, message });
      this.callers.died(client);
    }
  }

  /** Ends the trial at once, as one that cannot be judged. */
  fail(problem: Problem): void {
    this.end(problem);
  }

  private begin(): void {
    if (this.stage !== "connecting") return;
    this.stage = "running";
    const faults = this.plan.faults.map((fault, index) => ({
      trigger: fault.when,
      fire: () => this.inject(fault, index),
    }));
    this.asOne(() => this.triggers.arm([...faults, ...this.experimentTriggers(), ...this.callers.starts()]));
  }

  private experimentTriggers(): Triggered[] {
    const { until = [], takeAway } = this.plan.experiment ?? {};
    const ends = until.map((trigger) => ({ trigger, fire: () => this.end() }));
    if (!takeAway) return ends;
    const fire = (): void => this.world.apply(takingAway(takeAway, this.events), () => {});
    return [...ends, { trigger: takeAway.when, fire }];
  }

  private asOne(run: () => void): void {
    this.pending++;
    run();
    this.pending--;
    this.advance();
  }

  private inject(fault: Fault, index: number): void {
    const strike = this.nemesis.strike(fault);
    if (!strike) return;
    const { world } = this;
    this.hasFaultFired = true;
    const time = world.now();
    for (const client of strike.losingSessions ?? [])
      this.record({
        type: "fault",
        time,
        index,
        fault: { kind: "session-loss", client, when: fault.when },
        nodes: strike.nodes,
      });
    const { nodes, cancelled } = strike;
    this.record({ type: "fault", time, index, fault, nodes, ...(cancelled && { cancelled }) });
    this.pending++;
    world.apply(strike.effects, (aftermath) => {
      for (const { node, keys } of aftermath) this.record({ type: "keys", time: world.now(), node, keys, index });
      const { heal } = strike;
      const finish = (): void => {
        if (!heal || durationOf(fault) === 0) this.triggers.fault(fault.kind);
        this.pending--;
        this.advance();
      };
      if (!heal) return finish();
      const undo = (): void =>
        world.apply(heal(), () => {
          this.record({ type: "heal", time: world.now(), index });
          finish();
        });
      if (durationOf(fault) === 0) return undo();
      this.after(durationOf(fault), undo);
      this.triggers.fault(fault.kind);
    });
    if (killsClient(fault)) this.callers.died(fault.client);
  }

  /** Moves on to the next stage once nothing more is to come in this one. */
  private advance(): void {
    this.lastActivity = this.world.now();
    if (this.pending > 0 || this.stage === "connecting" || this.stage === "over" || this.callers.busy) return;
    if (this.stage === "running") {
      if (this.callers.startUntriggered()) return;
      this.stage = "after-plan";
      this.triggers.disarm();
    }
    this.callers.workload.afterPlan();
  }

  /** Gives up on calls that have outlasted the hang limit with nothing else going on. */
  private watchForHangs(): void {
    const patience = hangLimitMs(this.plan) + this.plan.ttlMs / 2;
    const idleMs = this.pending > 0 || this.callers.working ? 0 : this.world.now() - this.lastActivity;
    if (idleMs < patience) {
      // An experiment may wait for months, and nothing rests on when it sees a hang.
      const leastMs = this.plan.experiment ? this.world.now() : 1;
      this.after(Math.max(patience - idleMs, leastMs), () => this.watchForHangs());
    } else if (this.stage === "connecting") {
      this.fail({ kind: "lock-file", message: "The lock's connect() never finished, though its servers were up." });
    } else {
      this.callers.giveUp();
      this.advance();
      this.watchForHangs();
    }
  }

  private record(event: HistoryEvent): void {
    if (this.stage === "over") return;
    this.marks.add(event);
    const { time } = event;
    this.isInOrder &&= time >= this.lastEventTime;
    this.lastEventTime = time;
    if (this.events.push(event) < MAX_TRIAL_EVENTS) return;
    const message = `One trial passed ${MAX_TRIAL_EVENTS} events. Does the lock send commands in a loop with no delay?`;
    this.fail({ kind: "unsupported", message });
  }

  private after(ms: number, run: () => void): void {
    if (this.stage !== "over") this.timers.push(this.world.after(ms, run));
  }

  private schedule(ms: number, run: () => void): void {
    this.pending++;
    this.after(ms, () => {
      run();
      this.pending--;
      this.advance();
    });
  }

  private end(problem?: Problem): void {
    if (this.stage === "over") return;
    this.stage = "over";
    this.triggers.disarm();
    for (const cancel of this.timers) cancel();
    const { engine, roundTripMs, learned } = this.setting;
    // Clients stamp their own events, which can reach the lab out of order.
    const events = this.isInOrder ? this.events : this.events.sort((first, second) => first.time - second.time);
    const endTime = this.world.now();
    const head = { format: 1, engine, plan: this.plan, roundTripMs, ...(learned && { learned }) } as const;
    this.onEnd({ ...head, events, endTime, ...(problem && { problem }) });
  }
}

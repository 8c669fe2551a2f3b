import type { CallEvent, Cancelled, ReturnEvent } from "../../model/history.js";
import { DEFAULT_KEY } from "../../model/keys.js";
import type { Task } from "../../model/plan.js";
import type { Step } from "../../model/trigger.js";
import type { OpenCalls, TrialHost, WorkloadRun } from "../../workload/contract.js";
import type { CallOrder, Directive, StepReport } from "../../workload/steps.js";
import { workloadOf } from "../../workload/workloads.js";
import type { Triggered } from "./triggers.js";
import type { World } from "./world.js";

/** What the callers need of the director. */
export interface CallersHost extends TrialHost {
  stepped(client: string, step: Step): void;
  /** Something has begun or ended. */
  changed(): void;
}

interface Loop {
  client: string;
  task: Task;
  probe: boolean;
  untriggered?: true;
  roundsLeft: number;
  roundBegan: number;
}

class RunningCall {
  begun = false;
  entered = false;
  inside = false;
  returned = false;
  cancelled = false;
  /** When its acquire began, or its release. */
  phaseBegan = 0;
  /** The trial no longer waits for it: its client died, its work never ends, or it hangs. */
  abandoned = false;

  constructor(
    readonly call: number,
    readonly client: string,
    readonly key: string,
    readonly loop: Loop,
    /** The call inside whose work it is made. */
    readonly outer: RunningCall | undefined,
  ) {}
}

const SLICES_PER_TTL = 20;

/** Starts each task's calls, follows them, and has the workload answer their steps. */
export class Callers implements OpenCalls {
  readonly workload: WorkloadRun;
  hasProbeEntered = false;
  /** What waits for each client that is still connecting. */
  private readonly connecting = new Map<string, (() => void)[]>();
  private readonly clients = new Map<string, "connected" | "dead">();
  private readonly unstarted = new Set<Loop>();
  private readonly calls: RunningCall[] = [];
  private readonly open = new Set<RunningCall>();

  constructor(
    private readonly world: World,
    private readonly director: CallersHost,
  ) {
    this.workload = workloadOf(director.plan).begin(director, this);
  }

  get busy(): boolean {
    return this.open.size > 0 || this.connecting.size > 0;
  }

  get working(): boolean {
    // Work that waits for an inner call ends only if that does.
    const open = [...this.open];
    const waiting = new Set(open.map(({ outer }) => outer));
    return open.some((call) => call.inside && !waiting.has(call));
  }

  get hasPending(): boolean {
    return this.calls.some((call) => call.begun && !call.returned && this.isAlive(call.client));
  }

  isAlive(client: string): boolean {
    return this.clients.get(client) === "connected";
  }

  connect(name: string, done: (failure?: string) => void): void {
    const onConnected: (() => void)[] = [];
    this.connecting.set(name, onConnected);
    this.world.connect(name, (failure) => {
      if (!this.connecting.delete(name)) return;
      this.clients.set(name, failure === undefined ? "connected" : "dead");
      done(failure);
      if (failure === undefined) for (const run of onConnected) run();
      this.director.changed();
    });
  }

  /** When each of the plan's tasks starts. */
  starts(): Triggered[] {
    const loops = this.director.plan.clients.flatMap(({ name, tasks }) =>
      tasks.map((task) => this.addLoop(name, task, false)),
    );
    return loops.map((loop) => ({ trigger: loop.task.start ?? { on: "time", atMs: 0 }, fire: () => this.start(loop) }));
  }

  /** Starts the next task whose trigger never came, and says whether there was one. */
  startUntriggered(): boolean {
    const [loop] = this.unstarted;
    if (!loop) return false;
    loop.untriggered = true;
    this.director.schedule(0, () => this.start(loop));
    return true;
  }

  probe(client: string, key: string): void {
    this.start(this.addLoop(client, { holdMs: 0, key }, true));
  }

  step(report: StepReport): Directive {
    const call = this.calls[report.call];
    if (!call || !this.isAlive(report.client)) return "hang";
    const { client, probe } = call.loop;
    if (report.type === "nest") {
      this.begin(this.calls[call.call + 1] as RunningCall);
      return "go";
    }
    if (report.type === "enter") {
      call.entered = true;
      this.hasProbeEntered ||= probe;
      this.open.add(call);
    }
    if (report.type === "enter" || report.type === "exit") {
      call.inside = report.type === "enter";
      call.phaseBegan = this.world.now();
      this.director.record(report);
    }
    // A probe or an inner call only asks whether the lock can be had.
    const accepted = probe || call.outer !== undefined || this.workload.serve(report, call.key);
    // Triggers count a client's own calls, and not those that its work makes.
    if (!call.outer) this.director.stepped(client, report.type);
    const directive = accepted ? this.directiveFor(call, report.type) : "refused";
    this.settle(call);
    return directive;
  }

  returned(event: ReturnEvent): void {
    const call = this.calls[event.call];
    if (!call || !this.isAlive(event.client)) return;
    call.returned = true;
    this.director.record(event);
    if (!call.outer) this.director.stepped(event.client, "return");
    if (!call.outer && !call.abandoned) this.continueLoop(call);
    this.settle(call);
  }

  /** The call of this client's that began to acquire or release last, unless it was cancelled before. */
  cancel(name: string): Cancelled | undefined {
    const call = [...this.open]
      .filter(({ client, inside, returned, cancelled }) => client === name && !inside && !returned && !cancelled)
      .sort((first, second) => first.phaseBegan - second.phaseBegan)
      .at(-1);
    if (!call) return undefined;
    call.cancelled = true;
    return { call: call.call, phase: call.entered ? "release" : "acquire" };
  }

  died(name: string): void {
    if (this.connecting.delete(name) || this.clients.has(name)) this.clients.set(name, "dead");
    for (const call of this.open) if (call.client === name) this.abandon(call);
    this.director.changed();
  }

  /** Stops waiting for every call and connection. */
  giveUp(): void {
    for (const call of this.open) this.abandon(call);
    for (const name of this.connecting.keys()) this.clients.set(name, "dead");
    this.connecting.clear();
  }

  private addLoop(client: string, task: Task, probe: boolean): Loop {
    const loop = { client, task, probe, roundsLeft: task.rounds ?? 1, roundBegan: 0 };
    this.unstarted.add(loop);
    return loop;
  }

  private start(loop: Loop): void {
    if (!this.unstarted.delete(loop)) return;
    const onConnected = this.connecting.get(loop.client);
    if (onConnected) onConnected.push(() => this.beginRound(loop));
    else if (this.clients.has(loop.client)) this.beginRound(loop);
    else this.connect(loop.client, () => this.beginRound(loop));
  }

  private beginRound(loop: Loop): void {
    loop.roundsLeft--;
    loop.roundBegan = this.world.now();
    this.call(loop);
  }

  private call(loop: Loop): void {
    const { client, task } = loop;
    if (!this.isAlive(client)) return;
    const { key = DEFAULT_KEY, alsoKeys, innerKey, holdMs } = task;
    const outer = this.addCall(loop, key, undefined);
    const { ttlMs, workload, heed = false } = this.director.plan;
    const sliceMs = ttlMs / SLICES_PER_TTL;
    const order: CallOrder = { workload, client, call: outer.call, key, alsoKeys, holdMs, sliceMs, heed };
    if (innerKey !== undefined) {
      const { call } = this.addCall(loop, innerKey, outer);
      order.inner = { ...order, call, key: innerKey, alsoKeys: undefined, holdMs: holdMs / 8 };
    }
    this.begin(outer);
    this.director.stepped(client, "call");
    this.world.call(order);
  }

  private addCall(loop: Loop, key: string, outer: RunningCall | undefined): RunningCall {
    const call = new RunningCall(this.calls.length, loop.client, key, loop, outer);
    this.calls.push(call);
    return call;
  }

  private begin(call: RunningCall): void {
    const { client, key, outer, loop } = call;
    call.begun = true;
    call.phaseBegan = this.world.now();
    this.open.add(call);
    const event: CallEvent = { type: "call", time: this.world.now(), client, call: call.call, key };
    if (outer) event.within = outer.call;
    else if (loop.task.alsoKeys) event.alsoKeys = loop.task.alsoKeys;
    if (loop.probe) event.probe = true;
    if (loop.untriggered) event.untriggered = true;
    this.director.record(event);
  }

  private continueLoop({ loop, entered, cancelled }: RunningCall): void {
    const { persistMs = 0, restMs = 0 } = loop.task;
    if (!entered && !cancelled && this.world.now() - loop.roundBegan < persistMs) {
      this.director.schedule(this.director.plan.ttlMs / SLICES_PER_TTL, () => this.call(loop));
    } else if (loop.roundsLeft > 0) {
      this.director.schedule(restMs, () => this.beginRound(loop));
    }
  }

  private directiveFor(call: RunningCall, step: Step): Directive {
    const faults = this.director.workFaults(call.client);
    if (!faults || step === "exit" || call.outer) return "go";
    if (faults.hangs) {
      faults.hangs = false;
      this.abandon(call);
      return "hang";
    }
    const { throws } = faults;
    faults.throws = false;
    return throws ? "throw" : "go";
  }

  private abandon(call: RunningCall): void {
    call.abandoned = true;
    this.open.delete(call);
  }

  private settle(call: RunningCall): void {
    if (call.returned && !call.inside) this.open.delete(call);
    this.director.changed();
  }
}

import { messageOf } from "../../model/errors.js";
import type { History, Problem } from "../../model/history.js";
import type { Learned } from "../../model/learned.js";
import type { Plan } from "../../model/plan.js";
import { ADDON_WAY_OUT, addonHint, noteAddons } from "../../sandbox/addons.js";
import { environmentFor, importLock, type LockProgram } from "../../sandbox/connect-lock.js";
import { compileBundle } from "../../sandbox/instantiate.js";
import { type Lua, loadLua } from "../../services/redis/model/lua/lua.js";
import { type TraceNote, Tracer } from "../../source/tracer.js";
import type { Engine } from "../engine.js";
import { Actor, running } from "./actor.js";
import { emptyClientsOf } from "./ambient/emitters.js";
import { installAmbient } from "./ambient/install.js";
import { reuseCommandClasses } from "./command-classes.js";
import { addressAt } from "./deployments/topology.js";
import { pump } from "./pump.js";
import { randomStream } from "./random.js";
import { watchRealWork } from "./real-work.js";
import { FIRST_PID, SimWorld } from "./sim-world.js";
import { SimSocket } from "./socket.js";

const MAX_TASKS = 5_000_000;
/** How long a lock gets to close, or to be imported, in virtual time. */
const GRACE_MS = 60_000;

const WAITS_FOR_ADDON: Problem = {
  kind: "unsupported",
  message: `The lock waits for a native addon, which has no place in virtual time. ${ADDON_WAY_OUT} For any other addon, use --engine real.`,
};

const WAITS_AT_IMPORT =
  " It starts a thread or real I/O, which the lab cannot wait for there: move that into connect(), or run the lock as a program, with --exec.";

const actorsOf = (world: SimWorld): Actor[] => [...world.clients.values()].map(({ actor }) => actor);
const hasDialled = (world: SimWorld): boolean => actorsOf(world).some(({ sockets }) => sockets.length > 0);
const wentWithout = (world: SimWorld): string | undefined =>
  actorsOf(world).find((actor) => actor.wentWithout)?.wentWithout;

/** A trial under closer watch than there is time for in every one. */
export interface Inspection {
  history: History;
  /** The first thing that the lock printed. */
  output?: string | undefined;
  /** Timers that would keep the process alive after `close()`. */
  leakedTimers: number;
  /** The first program that the lock asked for its output, and did without. */
  wentWithout?: string | undefined;
}

/** The simulator. It patches the globals of its process for good, so it lives in a worker of its own. */
export class Simulator implements Engine {
  private readonly compiled = new WeakMap<LockProgram, () => Promise<unknown>>();
  private current: LockProgram | undefined;
  /** The probes that have run for the first time, until someone takes them. */
  readonly reached: number[] = [];

  private constructor(private readonly lua: Lua) {
    noteAddons(() => this.current?.bundle.file);
  }

  static async start(): Promise<Simulator> {
    const lua = await loadLua();
    installAmbient();
    return new Simulator(lua);
  }

  async run(program: LockProgram, plan: Plan, learned?: Learned): Promise<History> {
    const world = this.worldFor(program, plan, learned);
    const history = await this.play(world);
    // Not after an inspection, which may leave real I/O behind that will come back to its client.
    for (const { actor } of world.clients.values()) emptyClientsOf(actor);
    this.dispose(world);
    return history;
  }

  /** The same trial as `run` makes, with a note of each line that does something. */
  async trace(program: LockProgram, plan: Plan, learned?: Learned): Promise<{ history: History; notes: TraceNote[] }> {
    const world = this.worldFor(program, plan, learned);
    const notes: TraceNote[] = [];
    const tracer = new Tracer({
      bundleFile: program.bundle.file,
      longWaitMs: plan.ttlMs,
      socket: SimSocket.prototype,
      now: () => world.now(),
      client: () => running.actor?.name,
      note: (note) => notes.push(note),
    });
    world.tracer = tracer;
    const history = await this.play(world);
    tracer.flush();
    tracer.stop();
    this.dispose(world);
    return { history, notes };
  }

  async inspect(program: LockProgram, plan: Plan): Promise<Inspection> {
    const world = this.worldFor(program, plan);
    let hasAddonWork = false;
    const realWork = watchRealWork((isConnected) => {
      hasAddonWork = true;
      if (isConnected) world.fail(WAITS_FOR_ADDON);
    });
    const history = await this.play(world);
    realWork.stop();
    // What an addon starts as the lock connects does no harm, unless that addon is its only client.
    if (hasAddonWork && !hasDialled(world)) history.problem = WAITS_FOR_ADDON;
    else if (history.problem) history.problem = this.explained(history.problem, world);
    const { scheduler } = world;
    const clients = [...world.clients.values()];
    for (const { actor, lock } of clients) scheduler.after(0, actor, async () => lock?.close?.());
    if (!history.problem)
      await pump(
        scheduler,
        this.limit(world, () => scheduler.now > history.endTime + GRACE_MS),
      );
    this.dispose(world);
    // After a problem nobody was closed.
    const leakedTimers = history.problem ? 0 : Math.max(0, ...clients.map(({ actor }) => actor.liveTimers));
    return { history, output: world.firstOutput, leakedTimers, wentWithout: wentWithout(world) };
  }

  /** What the lock file says of itself, unchecked. Its modules run here too, so that they can reach nothing real. */
  async declarationOf(program: LockProgram): Promise<{ declared: unknown } | { problem: Problem }> {
    const world = this.worldFor(program, { seed: 0, ttlMs: 1000, waitMs: 1000, clients: [], faults: [] });
    const actor = new Actor("import", FIRST_PID, randomStream(0, "import"), world);
    world.clients.set(actor.name, { actor });
    // Another engine may run what this one cannot, so only the lock's own faults end the import.
    let obstacle: Problem | undefined;
    const fail = world.fail.bind(world);
    world.fail = (problem) => {
      if (problem.kind === "unsupported") obstacle ??= problem;
      else fail(problem);
    };
    const realWork = watchRealWork(() => {});
    let declared: unknown;
    world.scheduler.after(0, actor, () =>
      importLock(this.loaderOf(program)).then(
        ({ connect: _, ...rest }) => {
          declared = JSON.parse(JSON.stringify(rest));
        },
        (error) => world.fail({ kind: "lock-file", message: messageOf(error) }),
      ),
    );
    await pump(
      world.scheduler,
      this.limit(world, () => declared !== undefined || world.history !== undefined || world.now() > GRACE_MS),
    );
    realWork.stop();
    const message = `The lock file's import never finished.${obstacle ? WAITS_AT_IMPORT : ""}`;
    const problem = this.explained(world.history?.problem ?? { kind: "lock-file", message }, world);
    this.dispose(world);
    return world.history || declared === undefined ? { problem } : { declared };
  }

  async close(): Promise<void> {}

  private async play(world: SimWorld): Promise<History> {
    world.director.start();
    await pump(
      world.scheduler,
      this.limit(world, () => world.history !== undefined),
    );
    return world.history as History;
  }

  /** Adds what the lab itself may have had to do with a lock's failure to start. */
  private explained(problem: Problem, world: SimWorld): Problem {
    if (problem.kind !== "lock-file" || actorsOf(world).some(({ isConnected }) => isConnected)) return problem;
    const program = wentWithout(world);
    const isUnconnected = !hasDialled(world) && /never finished|refused/i.test(problem.message);
    const hints = [
      program && !problem.message.includes("--exec")
        ? ` The lab had kept it from running ${program}, which --exec allows.`
        : "",
      isUnconnected ? addonHint(this.current?.bundle.file) : "",
    ];
    return { ...problem, message: problem.message + hints.join("") };
  }

  private limit(world: SimWorld, isOver: () => boolean): () => boolean {
    let tasks = 0;
    return () => {
      if (++tasks < MAX_TASKS) return isOver();
      const message = `One trial ran ${MAX_TASKS} timers and messages. Does the lock poll in a loop with no delay?`;
      world.fail({ kind: "unsupported", message });
      return true;
    };
  }

  private dispose(world: SimWorld): void {
    for (const { actor } of world.clients.values()) actor.dispose();
  }

  private worldFor(program: LockProgram, plan: Plan, learned?: Learned): SimWorld {
    if (this.current !== program) Object.assign(process.env, environmentFor(addressAt(0), program));
    this.current = program;
    return new SimWorld(plan, program.nodes, this.loaderOf(program), this.lua, learned);
  }

  private loaderOf(program: LockProgram): () => Promise<unknown> {
    let load = this.compiled.get(program);
    if (!load) {
      try {
        load = compileBundle(program.bundle, (probe) => this.reached.push(probe));
        reuseCommandClasses();
      } catch (error) {
        load = () => Promise.reject(error);
      }
      this.compiled.set(program, load);
    }
    return load;
  }
}

import { AsyncResource, createHook, executionAsyncId, executionAsyncResource } from "node:async_hooks";
import net from "node:net";
import type { CodeEvent } from "../model/source.js";
import { intercept, loadedClients, RAW_BYTES } from "./client-hooks.js";
import { callersFile, isAwait, type Position, positionsIn, stackHere, thrownAt } from "./stack.js";

/** A `CodeEvent` as a client's process knows it. One with the `id` of an earlier one takes its place. */
export interface TraceNote extends Omit<CodeEvent, "site" | "args"> {
  id: number;
  positions: Position[];
  /** Of awaits that began at one moment, the innermost has the highest. */
  order?: number | undefined;
  /** Of a request, as byte strings. */
  words?: string[] | undefined;
}

export interface TracerHost {
  bundleFile: string;
  /** A shorter wait explains no hang. */
  longWaitMs: number;
  /** The prototype of the sockets that clients get. */
  socket: object;
  now(): number;
  /** Whose code is running, if anyone's. */
  client(): string | undefined;
  note(note: TraceNote): void;
}

/** How a promise, a timer or a socket came about. */
interface Origin {
  id: number;
  stack: Error;
  parent: Origin | undefined;
  /** How many came before it in its line. */
  depth: number;
  client: string;
  call: number | undefined;
  time: number;
  /** The async id of the promise that it waits for. */
  follows?: number;
  positions?: Position[];
}

/** Node's own default, for where stacks have been turned off. */
const THROWN_DEPTH = 10;

/** Enough to get from a retry inside a helper back to its caller. */
const TURNS_BACK = 6;

const TURNS_KEPT = 100;

/** Or a loop would keep the stack of each of its turns. */
function forgetDistant(origin: Origin | undefined, turns = TURNS_KEPT): void {
  if (origin && turns > 0) forgetDistant(origin.parent, turns - 1);
  else if (origin) origin.parent = undefined;
}

const asBytes = (word: unknown): string =>
  Buffer.from(word instanceof Uint8Array ? word : String(word)).toString("latin1");

/** Notes from which line a lock does what it does, for one trial. */
export class Tracer {
  private readonly origins = new WeakMap<object, Origin>();
  /** The promises that follow another, as each `await` makes one, by async id. */
  private readonly waits = new Map<number, Origin>();
  private readonly unsettled = new Set<number>();
  /** What has been noted and has not settled, by its promise's async id. */
  private readonly open = new Map<number, TraceNote>();
  private readonly undo: (() => void)[] = [];
  private startingCall: number | undefined;
  private notes = 0;

  constructor(private readonly host: TracerHost) {
    const hook = createHook({
      init: (id, type, trigger, resource) => this.made(id, type, trigger, resource),
      promiseResolve: (id) => this.settled(id),
    }).enable();
    this.undo.push(() => hook.disable());
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit ||= THROWN_DEPTH;
    this.undo.push(() => Object.assign(Error, { stackTraceLimit }));
    this.hookClients();
    this.noteCallsOf(AbortController.prototype, "abort", "abort");
    for (const name of ["connect", "createConnection"]) this.noteCallsOf(net, name, "connect");
  }

  /** All that `run` sets off belongs to this call. */
  inCall<Value>(call: number, run: () => Value): Value {
    this.startingCall = call;
    const scope = new AsyncResource("locklab");
    this.startingCall = undefined;
    return scope.runInAsyncScope(run);
  }

  threw(error: unknown): void {
    this.note("throw", this.here(), { positions: thrownAt(error, this.host.bundleFile) });
  }

  /** The lock has just called the work, or `process.exit`. */
  called(kind: "work" | "exit"): void {
    this.note(kind, this.here());
  }

  /** Notes the long waits that are still going on. */
  flush(): void {
    for (const [id, origin] of this.waits) if (this.isLong(origin)) this.noteWait(id, origin);
  }

  stop(): void {
    for (const undo of this.undo.reverse()) undo();
  }

  private here(id = 0): Origin | undefined {
    const client = this.host.client();
    if (client === undefined) return undefined;
    const running = this.origins.get(executionAsyncResource());
    const parent = running?.client === client ? running : undefined;
    const depth = (parent?.depth ?? 0) + 1;
    if (depth % TURNS_KEPT === 0) forgetDistant(parent);
    return {
      id,
      stack: stackHere(),
      parent,
      depth,
      client,
      call: this.startingCall ?? parent?.call,
      time: this.host.now(),
    };
  }

  private made(id: number, type: string, trigger: number, resource: object): void {
    const origin = this.here(id);
    if (!origin) return;
    this.origins.set(resource, origin);
    if (type !== "PROMISE") return;
    this.unsettled.add(id);
    if (trigger !== executionAsyncId()) this.waits.set(id, Object.assign(origin, { follows: trigger }));
  }

  private settled(id: number): void {
    const origin = this.waits.get(id);
    if (origin && this.isLong(origin)) this.noteWait(id, origin);
    this.waits.delete(id);
    this.unsettled.delete(id);
    this.close(this.open.get(id));
    this.open.delete(id);
  }

  private close(note: TraceNote | undefined): void {
    if (note) this.host.note({ ...note, until: this.host.now() });
  }

  private isLong({ time }: Origin): boolean {
    return this.host.now() - time >= this.host.longWaitMs;
  }

  private noteWait(id: number, origin: Origin): void {
    this.waits.delete(id);
    if (!isAwait(origin.stack, this.host.bundleFile)) return;
    const note = this.note("wait", origin, { order: origin.follows });
    if (note) this.open.set(id, note);
  }

  private ownPositions(origin: Origin): Position[] {
    origin.positions ??= positionsIn(origin.stack, this.host.bundleFile);
    return origin.positions;
  }

  /** Its own frames, then those of what set it off: a client may take a few turns to pass a command on, and so may a lock. */
  private positionsBehind(origin: Origin): Position[] {
    const positions: Position[] = [];
    // An earlier line of a function that is there already is no caller.
    const isNew = ([line, , name]: Position): boolean =>
      !positions.some((known) => (name ? known[2] === name : known[0] === line));
    let turnsLeft = TURNS_BACK;
    for (let at: Origin | undefined = origin; at && turnsLeft > 0; at = at.parent) {
      positions.push(...this.ownPositions(at).filter(isNew));
      if (positions.length > 0) turnsLeft--;
    }
    // These stand where a caller awaits, which need not be where it called.
    const awaiting = positions.length > 0 ? positionsIn(origin.stack, this.host.bundleFile, true) : [];
    return [...positions, ...awaiting.filter(isNew)];
  }

  private note(kind: TraceNote["kind"], origin: Origin | undefined, more?: Partial<TraceNote>): TraceNote | undefined {
    if (!origin) return undefined;
    const { client, call, time } = origin;
    const positions = more?.positions ?? this.positionsBehind(origin);
    if (positions.length === 0) return undefined;
    const note = { id: this.notes++, kind, time, client, call, positions, ...more };
    this.host.note(note);
    return note;
  }

  private noteCallsOf(owner: object, name: string, kind: TraceNote["kind"]): void {
    const undo = intercept(owner, name, (real, self, args) => {
      this.note(kind, this.here());
      return Reflect.apply(real, self, args);
    });
    this.undo.push(undo);
  }

  private hookClients(): void {
    for (const [prototype, hook] of loadedClients()) {
      const undo = intercept(prototype, hook.method, (real, self, args) => {
        const noted = (words: unknown[]): TraceNote | undefined =>
          this.note("request", this.here(), { words: words.map(asBytes) });
        return this.untilSettled(hook.commands(args, callersFile()).map(noted), args, (passed) =>
          Reflect.apply(real, self, passed),
        );
      });
      this.undo.push(undo);
    }
    // A lock may speak the protocol itself, or through a client that is bundled with it.
    const undo = intercept(this.host.socket, "write", (real, self, args) => {
      if (callersFile() === this.host.bundleFile)
        this.note("request", this.here(), { words: [RAW_BYTES, asBytes(args[0])], until: this.host.now() });
      return Reflect.apply(real, self, args);
    });
    this.undo.push(undo);
  }

  /** It adds no handler to a promise, since that would hide an unhandled rejection. */
  private untilSettled(notes: (TraceNote | undefined)[], args: unknown[], send: (args: unknown[]) => unknown): unknown {
    const callback = args.at(-1);
    const close = (): void => this.close(notes[0]);
    function closing(this: unknown, ...results: unknown[]): unknown {
      close();
      return Reflect.apply(callback as () => unknown, this, results);
    }
    if (typeof callback === "function" && notes[0]) return send([...args.slice(0, -1), closing]);
    const result = send(args);
    const promises = [Object(args[0]).promise ?? result].flat();
    for (const [index, note] of notes.entries()) {
      const promise = this.origins.get(Object(promises[index]));
      if (note && promise && this.unsettled.has(promise.id)) this.open.set(promise.id, note);
      else this.close(note);
    }
    return result;
  }
}

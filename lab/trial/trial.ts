import { aftermathMs, clientOf, killsClient } from "../model/faults.js";
import {
  type CallEvent,
  type CommandEvent,
  type CrashEvent,
  type EnterEvent,
  type ExitEvent,
  type FaultEvent,
  type History,
  type LookEvent,
  type ReturnEvent,
  type StockEvent,
  WORK_ERROR,
} from "../model/history.js";
import type { Part } from "../model/learned.js";
import { traceMarks } from "../model/ledger.js";
import type { Declaration } from "../model/lock.js";
import { isLock, type Mark, mayBeLock } from "../model/marks.js";
import { addTo, type Span, SpanIndex } from "./spans.js";

/** A fault from its firing to its healing. One that is over at once ends where it starts. */
export type FaultSpan = FaultEvent & Span;

/** One call to `withLock`. */
export interface Call {
  began: CallEvent;
  client: string;
  key: string;
  returned?: ReturnEvent;
  /** When it returned, its client died, or the trial ended. */
  end: number;
  entered: boolean;
  /** The fault that cancelled it. */
  cancel?: FaultSpan;
  /** An inner call on a key that its outer call holds has none of its own. */
  stay?: Stay;
}

/** One stay inside `work`. It ends at its exit, its client's death, or the end of the trial. */
export interface Stay extends Span {
  call: Call;
  client: string;
  enter: EnterEvent;
  exit?: ExitEvent;
  looks: LookEvent[];
  read?: StockEvent;
  write?: StockEvent;
}

/** The part of a declaration that the checks go by. */
export type Guarantees = Pick<Declaration, "nodes" | "renews" | "releases" | "permits" | "survives" | "fair"> &
  Partial<Pick<Declaration, "service">>;

export const keysOf = ({ began }: Call): string[] => [began.key, ...(began.alsoKeys ?? [])];

export const isCancelledAcquiring = ({ cancel }: Call): boolean => cancel?.cancelled?.phase === "acquire";

/** What a call threw, unless that was only its work's own error. */
export const thrownByLock = ({ returned }: Call): string | undefined =>
  returned?.error === WORK_ERROR ? undefined : returned?.error;

/** A history, sorted into what the checks ask about. */
export class Trial {
  readonly calls: Call[] = [];
  readonly stays: Stay[] = [];
  readonly commands: CommandEvent[] = [];
  readonly faults: FaultSpan[] = [];
  readonly crashes: CrashEvent[] = [];
  /** When the machine did not run a client or, with no client, the lab. */
  readonly stalls: (Span & { client?: string | undefined })[] = [];
  readonly marks: Mark[];
  readonly ttlMs: number;
  /** What it declares, and what it was seen to do. */
  readonly lock: Guarantees;
  private callIndex: SpanIndex<Call> | undefined;
  private leaseIndex: SpanIndex<Mark> | undefined;
  private commandIndex: SpanIndex<CommandEvent> | undefined;

  constructor(
    readonly history: History,
    declared: Guarantees,
  ) {
    this.lock = history.learned?.renews ? { ...declared, renews: true } : declared;
    this.ttlMs = history.plan.ttlMs;
    this.marks = traceMarks(history, declared.permits);
    this.sortEvents();
  }

  /** The first call or fault, from which stories and timelines count. */
  get origin(): number {
    return Math.min(this.calls[0]?.began.time ?? 0, this.faults[0]?.start ?? Infinity);
  }

  /** Whether the lab knows what a grant of this lock looks like. */
  get seesGrants(): boolean {
    return this.history.learned?.parts.length !== 0;
  }

  get keepsNobodyOut(): boolean {
    return this.history.learned?.excludes === false;
  }

  get lastsWhileConnected(): boolean {
    return this.history.learned?.endedBy === "connection";
  }

  partOf({ part }: Mark): Part | undefined {
    return part && this.history.learned?.parts[part.index];
  }

  mayBeLock(mark: Mark): boolean {
    return mayBeLock(mark, this.history.learned);
  }

  isLockKey(key: string): boolean {
    return this.marks.some((mark) => mark.key === key && isLock(mark));
  }

  callsByClient(): Map<string, Call[]> {
    const calls = new Map<string, Call[]>();
    for (const call of this.calls) addTo(calls, call.client, call);
    return calls;
  }

  callsOf(client: string, during: Span): Call[] {
    this.callIndex ??= new SpanIndex(this.calls, ({ client, began, end }) => ({
      group: client,
      start: began.time,
      end,
    }));
    return this.callIndex.touching(client, during);
  }

  /** Whether its client had another call going while this one was acquiring. The servers cannot tell them apart. */
  hasSiblings({ client, call, start }: Stay): boolean {
    const asked = call.began.time;
    return this.callsOf(client, { start: asked, end: start }).some((other) => other !== call && other.end > asked);
  }

  /** Its marks in the lock: those that it wrote, or that stood, at some time in the span. */
  lockMarksOf(client: string, during: Span): Mark[] {
    this.leaseIndex ??= new SpanIndex(this.marks.filter(isLock), ({ writer, writes, end }) => ({
      group: writer,
      start: writes[0] ?? 0,
      end: Math.max(end?.time ?? Infinity, writes.at(-1) ?? 0),
    }));
    return this.leaseIndex.touching(client, during);
  }

  commandsOf(client: string, during: Span): CommandEvent[] {
    this.commandIndex ??= new SpanIndex(this.commands, ({ client, time }) => ({
      group: client,
      start: time,
      end: time,
    }));
    return this.commandIndex.touching(client, during);
  }

  pausesOf(client: string): Span[] {
    const paused = this.faults.filter(({ fault }) => fault.kind === "pause" && fault.client === client);
    return [...paused, ...this.stalls.filter((stall) => stall.client === client)];
  }

  /** The faults on a client, its work, its links or the servers. Other clients may share a member that is cut off. */
  faultsOn(client: string): FaultSpan[] {
    return this.faults.filter(
      ({ fault }) => fault.kind === "member-partition" || (clientOf(fault) ?? client) === client,
    );
  }

  /** Each for as long as the client can feel it. Work that throws does not touch the lock, and a cancel only its own call. */
  faultsTouching(client: string): FaultSpan[] {
    return this.faultsOn(client)
      .filter(({ fault }) => fault.kind !== "work-throws" && fault.kind !== "cancel")
      .map((span) => (aftermathMs(span.fault) > 0 ? { ...span, end: span.end + aftermathMs(span.fault) } : span));
  }

  private sortEvents(): void {
    const { events, endTime } = this.history;
    const calls = new Map<number, Call>();
    const stays = new Map<number, Stay>();
    for (const event of events) {
      const { time } = event;
      switch (event.type) {
        case "command":
          this.commands.push(event);
          break;
        case "call": {
          const call = { began: event, client: event.client, key: event.key, end: endTime, entered: false };
          calls.set(event.call, call);
          this.calls.push(call);
          break;
        }
        case "enter": {
          const call = calls.get(event.call);
          if (!call) break;
          call.entered = true;
          // Entering again is part of the outer stay.
          if (call.began.within !== undefined && calls.get(call.began.within)?.key === call.key) break;
          const stay = { call, client: event.client, enter: event, looks: [], start: time, end: endTime };
          stays.set(event.call, stay);
          call.stay ??= stay;
          this.stays.push(stay);
          break;
        }
        case "look":
          stays.get(event.call)?.looks.push(event);
          break;
        case "read":
        case "write":
        case "exit": {
          const stay = stays.get(event.call);
          if (!stay) break;
          if (event.type === "exit") [stay.exit, stay.end] = [event, Math.min(stay.end, time)];
          else stay[event.type] = event;
          break;
        }
        case "return": {
          const call = calls.get(event.call);
          if (call) [call.returned, call.end] = [event, Math.min(call.end, time)];
          break;
        }
        case "fault": {
          const span = { start: time, end: time, ...event };
          this.faults.push(span);
          const cancelled = event.cancelled && calls.get(event.cancelled.call);
          if (cancelled) cancelled.cancel = span;
          if (killsClient(event.fault)) this.died(event.fault.client, time);
          break;
        }
        case "heal":
          for (const span of this.faults) if (span.index === event.index) span.end = time;
          break;
        case "crash":
          this.crashes.push(event);
          this.died(event.client, time);
          break;
        case "stall":
          this.stalls.push({ client: event.client, start: time, end: time + event.ms });
          break;
      }
    }
  }

  private died(client: string, time: number): void {
    for (const span of [...this.calls, ...this.stays]) if (span.client === client) span.end = Math.min(span.end, time);
  }
}

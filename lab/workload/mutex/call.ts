import { messageOf } from "../../model/errors.js";
import { type ExitEvent, type Token, WORK_ERROR } from "../../model/history.js";
import type { CallOptions, Lease, LockClient, Sequencer, Work } from "../../model/lock.js";
import type { CallOrder, ClientHost, Directive, MakeCall } from "../steps.js";

/** Takes the lock, looks, reads the stock, works, writes the stock less one, and releases. */
export const buyOne: MakeCall = (lock, order, host) =>
  host.tracer?.inCall(order.call, () => buy(lock, order, host)) ?? buy(lock, order, host);

async function buy(lock: LockClient<[CallOptions]>, order: CallOrder, host: ClientHost): Promise<void> {
  const { client, call, key, alsoKeys } = order;
  const work: Work = (lease) => new CriticalSection(lock, lease ?? {}, order, host).run();
  // Any other lock may have a third parameter of its own.
  const options = (host.cancellations ? [{ signal: host.cancellations.signalOf(call) }] : []) as [CallOptions];
  try {
    if (!alsoKeys) await lock.withLock(key, work, ...options);
    else if (lock.withLocks) await lock.withLocks([key, ...alsoKeys], work, ...options);
    else
      host.note({
        type: "misuse",
        message: "The plan takes several keys at once, and the lock has no withLocks(keys, work).",
      });
    host.note({ type: "return", time: host.now(), client, call });
  } catch (error) {
    host.tracer?.threw(error);
    host.note({ type: "return", time: host.now(), client, call, error: messageOf(error) });
  }
}

function readToken(token: unknown): Token | undefined {
  if (token === undefined || token === null) return undefined;
  if (typeof token === "number" && Number.isFinite(token)) return token;
  if (/^-?\d+$/.test(String(token))) return Number.isSafeInteger(Number(token)) ? Number(token) : String(token);
  throw new Error(
    `its token is "${String(token)}", and a fencing token must be a number. Leave it out if there is none`,
  );
}

function readSequencer({ key, value }: Partial<Sequencer>): Sequencer {
  if (typeof key === "string" && typeof value === "string") return { key, value };
  throw new Error("its sequencer must be { key, value }, two strings");
}

class CriticalSection {
  private readonly signs: boolean;
  private open = true;
  private leave: (how: ExitEvent["how"]) => void = () => {};
  private readonly onAbort = (): void => {
    this.look();
  };

  constructor(
    private readonly lock: LockClient<[CallOptions]>,
    private readonly lease: Lease,
    private readonly order: CallOrder,
    private readonly host: ClientHost,
  ) {
    this.signs = Boolean(lease.signal || lease.isValid);
  }

  async run(): Promise<void> {
    const { client, call } = this.order;
    this.host.cancellations?.working.add(call);
    const exit = await new Promise<ExitEvent>((resolve) => {
      this.leave = (how) => {
        if (!this.open) return;
        this.open = false;
        resolve({ type: "exit", time: this.host.now(), client, call, how });
      };
      this.work().catch((error) => this.misuse(error));
    });
    this.lease.signal?.removeEventListener("abort", this.onAbort);
    this.host.cancellations?.working.delete(call);
    await this.host.step(exit);
    if (exit.how === "threw") throw new Error(WORK_ERROR);
  }

  private async work(): Promise<void> {
    const { host, lease } = this;
    const { client, call } = this.order;
    const token = readToken(lease.token);
    host.tracer?.called("work");
    const time = host.now();
    const entered = host.step({
      type: "enter",
      time,
      client,
      call,
      signs: this.signs,
      ...(token !== undefined && { token }),
      ...(lease.sequencer && { sequencer: readSequencer(lease.sequencer) }),
    });
    this.look();
    if (this.open) lease.signal?.addEventListener("abort", this.onAbort);
    if (!this.obey(await entered) || !this.obey(await this.step("read"))) return;
    const { inner, holdMs } = this.order;
    const firstPartMs = inner ? holdMs / 4 : holdMs;
    await this.workInSlices(firstPartMs);
    if (inner && this.open && this.obey(await this.step("nest"))) {
      await buyOne(this.lock, inner, host);
      this.look();
      await this.workInSlices(holdMs - firstPartMs);
    }
    if (!this.open) return;
    // The last look is behind it: from here it writes, whatever the lock says.
    lease.signal?.removeEventListener("abort", this.onAbort);
    if (this.obey(await this.step("worked")) && this.obey(await this.step("write"))) this.leave("done");
  }

  private step(type: "read" | "nest" | "worked" | "write"): Directive | Promise<Directive> {
    return this.host.step({ type, time: this.host.now(), client: this.order.client, call: this.order.call });
  }

  /** Whether the work goes on. */
  private obey(directive: Directive): boolean {
    if (directive === "refused") this.leave("refused");
    if (directive === "throw") this.leave("threw");
    if (directive === "hang") this.lease.signal?.removeEventListener("abort", this.onAbort);
    return this.open && directive === "go";
  }

  private workInSlices(ms: number): Promise<void> {
    const { host } = this;
    const { sliceMs } = this.order;
    return new Promise((resolve) => {
      let left = ms;
      let last = host.now();
      const next = (): void => {
        if (left < 1e-6 || !this.open) resolve();
        else host.after(Math.min(left, sliceMs), slice);
      };
      const slice = (): void => {
        const now = host.now();
        // A late timer still counts as work, so that a busy machine does not stretch the hold. A pause does not.
        left -= now - last > 2 * sliceMs ? sliceMs : now - last;
        last = now;
        this.look();
        next();
      };
      next();
    });
  }

  private look(): void {
    if (!this.signs || !this.open) return;
    const { client, call, heed } = this.order;
    try {
      const time = this.host.now();
      const aborted = this.lease.signal?.aborted === true;
      const valid: unknown = this.lease.isValid ? this.lease.isValid() : true;
      if (valid instanceof Promise) throw new Error("its isValid() returns a promise, and must answer at once");
      this.host.note({ type: "look", time, client, call, good: Boolean(valid) && !aborted });
      if (aborted) this.leave("aborted");
      else if (!valid && heed) this.leave("invalid");
    } catch (error) {
      this.misuse(error);
    }
  }

  private misuse(error: unknown): void {
    this.host.note({
      type: "misuse",
      message: `The lease that the lock passed to work() is unusable: ${messageOf(error)}.`,
    });
  }
}

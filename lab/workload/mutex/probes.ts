import { firstKeyOf, graceMs, patienceMs } from "../../model/plan.js";
import type { OpenCalls, TrialHost } from "../contract.js";

/** After a plan, sends in a fresh client to see whether the lock can still be had, and a later one if not. */
export class Probes {
  private hasBegun = false;
  private sent = 0;

  constructor(
    private readonly host: TrialHost,
    private readonly calls: OpenCalls,
  ) {}

  next(): void {
    const { host } = this;
    if (!this.hasBegun) host.schedule(host.roundTripMs, () => this.sendIfNeeded());
    else if (this.sent === 1 && !this.calls.hasProbeEntered) host.schedule(patienceMs(host.plan), () => this.send());
    else host.end();
    this.hasBegun = true;
  }

  private sendIfNeeded(): void {
    const { host } = this;
    // With nothing of any client's left on the servers, a fresh client meets what the first one met.
    const hasLeftovers = host.marks.at(host.now()).length > 0 || host.marks.hasWrittenList || this.calls.hasPending;
    // A cancelled call may have been the only one, or may still be at it.
    const cancels = host.plan.faults.some(({ kind }) => kind === "cancel");
    if (host.plan.experiment || !(hasLeftovers || cancels)) host.end();
    else if (host.hasFaultFired()) this.send();
    // With no fault it must get in at once, and so it comes after any release that was not waited for.
    else host.schedule(graceMs(host.plan, host.roundTripMs), () => this.send());
  }

  private send(): void {
    this.calls.probe(`probe-${++this.sent}`, firstKeyOf(this.host.plan));
  }
}

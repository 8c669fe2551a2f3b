/** The signals of one client's calls, for a lock that declares `cancels`. */
export class Cancellations {
  private readonly controllers = new Map<number, AbortController>();
  /** The calls that are inside their work. */
  readonly working = new Set<number>();

  signalOf(call: number): AbortSignal {
    return this.controllerOf(call).signal;
  }

  /** It may come before its call does. One that was meant for an acquire, and finds the work begun, is too late. */
  cancel(call: number): void {
    if (!this.working.has(call)) this.controllerOf(call).abort();
  }

  private controllerOf(call: number): AbortController {
    const controller = this.controllers.get(call) ?? new AbortController();
    this.controllers.set(call, controller);
    return controller;
  }
}

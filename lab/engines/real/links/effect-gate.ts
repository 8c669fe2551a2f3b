import pLimit from "p-limit";

/**
 * Shut while effects are being applied: commands, replies, steps and calls wait here. An effect may wait for a
 * server's turn, so nothing that holds a turn may wait at the gate.
 */
export class EffectGate {
  private readonly inOrder = pLimit(1);
  private applying = 0;
  private waiting: (() => void)[] = [];

  get isOpen(): boolean {
    return this.applying === 0;
  }

  /** Shuts at once, and runs `apply` after those before it. */
  async shutFor(apply: () => Promise<void>): Promise<void> {
    this.applying++;
    try {
      await this.inOrder(apply);
    } finally {
      if (--this.applying === 0) for (const run of this.waiting.splice(0)) this.whenOpen(run);
    }
  }

  whenOpen(run: () => void): void {
    if (this.isOpen) run();
    else this.atNextOpening(run);
  }

  /** For what only an effect can change. */
  atNextOpening(run: () => void): void {
    this.waiting.push(run);
  }
}

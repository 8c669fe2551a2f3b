import pLimit, { type LimitFunction } from "p-limit";
import type { ExecProgram } from "../../../../sandbox/connect-lock.js";
import type { Processes } from "../../../../system/processes.js";
import { ProcessPool } from "../client-process.js";
import type { ClientContext, ClientRole } from "../trial-client.js";
import { ExecClient } from "./exec-client.js";
import { Host } from "./host.js";
import { isSameCommand, type RunningProgram, runningPrograms, type ShellCommand } from "./running-program.js";

/** More would keep each other waiting in a runtime that runs one thread at a time. */
const CLIENTS_AT_ONCE = 40;

/** Finds each client of `--exec` a process: one of its own, or one that it shares with clients of other trials. */
export class Hosts {
  private readonly pool: ProcessPool<ShellCommand, RunningProgram>;
  private readonly ofProgram = new WeakMap<RunningProgram, Host>();
  private readonly shared = new Set<Host>();
  /** One at a time, so that a process that is starting serves those who came meanwhile too. */
  private readonly seating = pLimit(1);

  constructor(processes: Processes, starting: LimitFunction) {
    this.pool = new ProcessPool(runningPrograms(processes), starting);
  }

  async startClient(trial: ClientContext, program: ExecProgram, role: ClientRole): Promise<ExecClient> {
    if (!program.isShared || role.needsOwnProcess) return new ExecClient(trial, role, await this.take(program, role));
    return this.seating(async () => {
      const host = this.sharedFor(trial, program) ?? (await this.take(program, role));
      this.shared.add(host);
      return new ExecClient(trial, role, host);
    });
  }

  /** Two clients of one trial stand for two machines, so they never meet in one process. */
  private sharedFor(trial: ClientContext, command: ShellCommand): Host | undefined {
    return [...this.shared].find(
      ({ program, guests, takesGuests }) =>
        takesGuests &&
        isSameCommand(program.command, command) &&
        guests.size < CLIENTS_AT_ONCE &&
        ![...guests.values()].some((guest) => guest.trial === trial),
    );
  }

  private async take(command: ShellCommand, { jumpsClock }: ClientRole): Promise<Host> {
    const program = await this.pool.take(command, jumpsClock);
    const { manyClients } = await program.greeting();
    const host = this.ofProgram.get(program) ?? new Host(program, manyClients, (empty) => this.giveBack(empty));
    this.ofProgram.set(program, host);
    return host;
  }

  private giveBack(host: Host): Promise<void> {
    this.shared.delete(host);
    return host.takesGuests ? this.pool.giveBack(host.program) : host.program.kill();
  }
}

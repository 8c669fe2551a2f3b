import { isDeepStrictEqual } from "node:util";
import type { LimitFunction } from "p-limit";
import type { Resource } from "../../system/scope.js";
import { inTime, until } from "../../system/waiting.js";
import type { ServiceHost } from "../contract/host.js";
import { type MemberLayout, type MemberSite, Members } from "./members.js";
import type { StoredEntry } from "./observer.js";

/** For a service whose servers cost so much to start that they serve one trial after another. */
export interface Reuse {
  /** Removes what clients have left, and says whether each member is then empty. It rejects while they cannot answer. */
  clear(ports: number[]): Promise<boolean>;
  /** Whether making this entry changes a server in a way that `clear` cannot undo. */
  isSpoiltBy(entry: StoredEntry): boolean;
}

/** Members that one trial has. They go back when it ends. */
export interface Loan extends Resource {
  readonly members: Members;
  /** Asked as the trial ends. It resolves once nothing of the trial can touch them, and says whether they may be kept. */
  letGo(): Promise<boolean>;
}

export const LONGEST_IDLE_MS = 30_000;
const RETRY_MS = 50;

type Borrower = MemberSite & Pick<ServiceHost, "scope" | "fail">;

/** Gives each trial its members: those of an earlier trial if the service allows it, and else new ones. */
export class MemberPool {
  /** With the timer that ends each. */
  private readonly idle = new Map<Members, NodeJS.Timeout>();

  constructor(
    private readonly starting: LimitFunction,
    private readonly reuse?: Reuse,
  ) {}

  async take(trial: Borrower, layout: MemberLayout, mustBeNew: boolean): Promise<Loan> {
    // The latest, so that those which are not needed run out.
    const findIdle = (): Members | undefined =>
      [...this.idle.keys()].findLast((members) => !mustBeNew && isDeepStrictEqual(members.layout, layout));
    let isNew = false;
    const borrow = async (): Promise<Loan> => {
      const kept = findIdle();
      const loan = await trial.scope.own(async () => this.lend(kept ?? new Members(layout)));
      isNew = !kept;
      if (isNew) await loan.members.start(trial, trial.fail);
      return loan;
    };
    const loan = await (findIdle() ? borrow() : this.starting(borrow));
    if (isNew || (await this.renew(loan.members).catch(() => false))) {
      loan.members.onDeath = trial.fail;
      return loan;
    }
    await loan.dispose();
    return this.take(trial, layout, true);
  }

  private lend(members: Members): Loan {
    this.forget(members);
    let returned: Promise<void> | undefined;
    const giveBack = async (): Promise<void> => {
      const end = (): void => this.end(members);
      members.onDeath = end;
      if (!this.reuse || !(await loan.letGo().catch(() => false)) || members.isOver) return members.dispose();
      this.idle.set(members, setTimeout(end, LONGEST_IDLE_MS).unref());
    };
    const loan: Loan = { members, letGo: async () => false, dispose: () => (returned ??= giveBack()) };
    return loan;
  }

  private async renew(members: Members): Promise<boolean> {
    for (const server of members.killed.splice(0))
      await this.starting(async () => members.isOver || server.restart(true));
    const what = "kept servers to answer";
    let isEmpty: boolean | undefined;
    const hasAnswered = async (): Promise<boolean> => {
      // Their ports may be another's by now.
      if (members.isOver || !this.reuse) return true;
      isEmpty = await inTime(what, this.reuse.clear(members.servers.map(({ port }) => port))).catch(() => undefined);
      return isEmpty !== undefined;
    };
    await until(what, hasAnswered, RETRY_MS);
    return isEmpty === true && !members.isOver;
  }

  private forget(members: Members): void {
    clearTimeout(this.idle.get(members));
    this.idle.delete(members);
  }

  private end(members: Members): void {
    this.forget(members);
    void members.dispose();
  }
}

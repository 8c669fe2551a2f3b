import type { TrialWatcher } from "../engines/real/clients/trial-client.js";
import { judge } from "../judge/judge.js";
import type { History } from "../model/history.js";
import type { Plan } from "../model/plan.js";
import type { Guarantees } from "../trial/trial.js";
import { getsOnWithNeighbours } from "./neighbours.js";

/** Runs one trial, with its clients in processes that other trials use too, or not. */
export type RunOnce = (plan: Plan, isShared: boolean, watcher?: TrialWatcher) => Promise<History>;

/** A bug that turns on timing may need a second try to show. */
const TRIES_ALONE = 2;

const DISTURBED =
  "Two of its clients in one process disturb each other, so each got a process of its own, which is slower. Look for global state.";

/** Lets the trials of one search share its processes, and sees to it that no verdict comes of that. */
export class Sharing {
  /** Why the program's processes are not shared after all. */
  note: string | undefined;
  private isFit: Promise<boolean> | undefined;
  /** For each kind of bug, the run that is to show it with no neighbour, or has. */
  private readonly confirmations = new Map<string, Promise<History>>();

  private readonly unconfirmed = new Set<string>();

  constructor(private readonly lock: Guarantees) {}

  get doubt(): string | undefined {
    const [bug] = this.unconfirmed;
    return (
      bug &&
      `A bug of ${bug} showed while clients of several trials shared a process, and not when its plan was run again alone. The lab cannot tell whether sharing caused it. Turn off manyClients to see.`
    );
  }

  /** The experiment runs beside those that learn the lock, which share nothing. */
  examine(run: RunOnce, like: Plan): void {
    this.isFit ??= getsOnWithNeighbours((plan, watcher) => run(plan, true, watcher), like, this.lock).then((getsOn) => {
      if (getsOn === false) this.note = DISTURBED;
      return getsOn === true;
    });
  }

  async run(run: RunOnce, plan: Plan): Promise<History> {
    if (!(await this.isFit)) return run(plan, false);
    let hadNeighbours = false;
    const sharedProcess = (): void => {
      hadNeighbours = true;
    };
    const history = await run(plan, true, { sharedProcess });
    if (!hadNeighbours) return history;
    if (!history.problem) return this.confirmed(history, () => run(plan, false));
    // A process that ends takes all its clients' trials with it, and only a trial alone can tell whose doing that was.
    if (history.problem.kind === "lock-file") this.isFit = Promise.resolve(false);
    return history.problem.kind === "unsupported" ? history : run(plan, false);
  }

  private bugsIn(history: History): string[] {
    return judge(history, this.lock)
      .kinds.filter(({ blame }) => blame === "bug")
      .map(({ check, cause }) => `${check} (${cause})`);
  }

  /** The trial as it is if each of its kinds of bug has shown with no neighbour, and otherwise its plan run with none. */
  private async confirmed(history: History, runAlone: () => Promise<History>): Promise<History> {
    for (const bug of this.bugsIn(history)) {
      // Many trials may show a bug at once, and the rest wait for the first one's answer.
      const confirmation = this.confirmations.get(bug);
      if (!confirmation || !this.bugsIn(await confirmation).includes(bug)) return this.confirm(bug, runAlone);
    }
    return history;
  }

  private confirm(bug: string, runAlone: () => Promise<History>): Promise<History> {
    const attempt = async (triesLeft: number): Promise<History> => {
      const alone = await runAlone();
      const bugs = this.bugsIn(alone);
      for (const shown of bugs) {
        this.confirmations.set(shown, Promise.resolve(alone));
        this.unconfirmed.delete(shown);
      }
      return triesLeft === 1 || alone.problem || bugs.length > 0 ? alone : attempt(triesLeft - 1);
    };
    this.unconfirmed.add(bug);
    const confirmation = attempt(TRIES_ALONE);
    if (!this.confirmations.has(bug)) this.confirmations.set(bug, confirmation);
    return confirmation;
  }
}

import type { TrialWatcher } from "../engines/real/clients/trial-client.js";
import { judge } from "../judge/judge.js";
import type { History } from "../model/history.js";
import type { Declaration } from "../model/lock.js";
import type { Plan } from "../model/plan.js";
import { isUnacceptedBug } from "../model/verdict.js";
import type { Guarantees } from "../trial/trial.js";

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
  private isFit: Promise<boolean>;
  /** For each kind of bug that showed among neighbours, the first run that was to show it with none. */
  private readonly suspected = new Map<string, Promise<History>>();
  private readonly shownAlone = new Set<string>();
  /** Whether a shared process ended or broke the protocol. */
  private hasBroken = false;
  private hasCrashedAlone = false;

  /** `getsOn` is what the experiment with two clients in one process will show, if it can tell. */
  constructor(
    private readonly lock: Guarantees & Pick<Declaration, "accept">,
    getsOn: Promise<boolean | undefined>,
  ) {
    this.isFit = getsOn.then((answer) => {
      if (answer === false) this.note = DISTURBED;
      return answer === true;
    });
  }

  get doubt(): string | undefined {
    const bug = [...this.suspected.keys()].find((kind) => !this.shownAlone.has(kind));
    const what = bug ? `A bug of ${bug} showed` : this.hasBroken && !this.hasCrashedAlone && "The program failed";
    if (!what) return undefined;
    return `${what} while clients of several trials shared a process, and not in a trial alone. The lab cannot tell whether sharing caused it. Turn off manyClients to see.`;
  }

  async run(run: RunOnce, plan: Plan): Promise<History> {
    const runAlone = async (): Promise<History> => this.believed(await run(plan, false));
    if (!(await this.isFit)) return runAlone();
    let hadNeighbours = false;
    const sharedProcess = (): void => {
      hadNeighbours = true;
    };
    const history = await run(plan, true, { sharedProcess });
    if (!hadNeighbours || history.problem?.kind === "unsupported") return this.believed(history);
    if (!history.problem) return this.confirmed(history, runAlone);
    // A process that ends takes all its clients' trials with it, and only a trial alone can tell whose doing that was.
    if (history.problem.kind === "lock-file") {
      this.isFit = Promise.resolve(false);
      this.hasBroken = true;
    }
    return runAlone();
  }

  private bugsIn(history: History): string[] {
    return judge(history, this.lock)
      .kinds.filter((kind) => isUnacceptedBug(kind, this.lock.accept))
      .map(({ check, cause }) => `${check} (${cause})`);
  }

  private believed(alone: History): History {
    for (const bug of this.bugsIn(alone)) this.shownAlone.add(bug);
    this.hasCrashedAlone ||= alone.events.some(({ type }) => type === "crash");
    return alone;
  }

  /** The trial as it is if each of its kinds of bug has shown with no neighbour, and otherwise its plan run with none. */
  private async confirmed(history: History, runAlone: () => Promise<History>): Promise<History> {
    const attempt = async (triesLeft: number): Promise<History> => {
      const alone = await runAlone();
      return triesLeft === 1 || alone.problem || this.bugsIn(alone).length > 0 ? alone : attempt(triesLeft - 1);
    };
    for (const bug of this.bugsIn(history)) {
      // Many trials may show a bug at once, and the rest wait for the first one's answer.
      const first = this.suspected.get(bug);
      if (first) await first;
      if (this.shownAlone.has(bug)) continue;
      const alone = attempt(TRIES_ALONE);
      this.suspected.set(bug, first ?? alone);
      return alone;
    }
    return history;
  }
}

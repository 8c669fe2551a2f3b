import type { NamedEngine } from "../engines/real/real-engine.js";
import { judge } from "../judge/judge.js";
import type { History, RealEngineName } from "../model/history.js";
import { learnedAt } from "../model/learned.js";
import type { Declaration } from "../model/lock.js";
import type { Plan } from "../model/plan.js";
import { isUnacceptedBug } from "../model/verdict.js";
import type { ClientProgram } from "../sandbox/connect-lock.js";
import { unsupportedFault } from "../system/programs.js";
import type { Guarantees } from "../trial/trial.js";
import type { Admission } from "./admission.js";
import { type LoadedLock, refuseBrokenLock } from "./loaded-lock.js";
import { getsOnWithNeighbours } from "./neighbours.js";
import type { Runner } from "./runner.js";
import { type RunOnce, Sharing } from "./sharing.js";
import { summaryOf, type TrialSummary } from "./summary.js";

const TRIES = 3;

/** Runs a real trial again while the machine's stalls leave it unsettled. A bug that fails the run settles it. */
export async function untilSettled(
  run: () => Promise<History>,
  lock: Guarantees & Pick<Declaration, "accept">,
  onUnsettled?: () => void,
): Promise<History> {
  for (let tries = 1; ; tries++) {
    const history = await run();
    // An experiment, on a lock that is not yet learned, has its own rule for when to try again.
    if (tries === TRIES || history.problem || !history.learned) return history;
    const { kinds, unsettled } = judge(history, lock);
    if (kinds.some((kind) => isUnacceptedBug(kind, lock.accept)) || unsettled() === undefined) return history;
    onUnsettled?.();
  }
}

/** Of each program that says that it serves many clients. */
const sharings = new WeakMap<ClientProgram, Sharing>();

export function realRunner(name: RealEngineName, engine: NamedEngine, admission: Admission): Runner {
  const unadmitted =
    ({ program, learned }: LoadedLock, isTraced = false): RunOnce =>
    (plan, isShared, watcher) =>
      engine.run(
        isShared ? { ...program, isShared } : program,
        plan,
        learnedAt(learned, plan.ttlMs),
        isTraced,
        watcher,
      );
  const settled =
    (lock: LoadedLock, isTraced = false): RunOnce =>
    (plan, isShared, watcher) => {
      const once = (): Promise<History> =>
        admission.run((machine) => unadmitted(lock, isTraced)(plan, isShared, { ...machine, ...watcher }));
      return untilSettled(once, lock.declaration, () => admission.backOff());
    };
  const search = async (lock: LoadedLock, plan: Plan): Promise<TrialSummary> => {
    const history = await (sharings.get(lock.program)?.run(settled(lock), plan) ?? settled(lock)(plan, false));
    return summaryOf(refuseBrokenLock(lock, history), lock.declaration);
  };
  return {
    engine: name,
    server: engine.server,
    batchSize: 1,
    get parallelism() {
      return admission.limit;
    },
    run: async (lock, plan) => refuseBrokenLock(lock, await settled(lock)(plan, false)),
    trace: async (lock, plan) => refuseBrokenLock(lock, await settled(lock, true)(plan, false)),
    prepareSearch(lock, like) {
      admission.fillMachine();
      const { program, declaration } = lock;
      if (!("command" in program && program.manyClients) || admission.limit === 1) return;
      const getsOn = getsOnWithNeighbours((plan, watcher) => unadmitted(lock)(plan, true, watcher), like, declaration);
      sharings.set(program, new Sharing(declaration, getsOn));
    },
    summarise: (lock, plans) => Promise.all(plans.map((plan) => search(lock, plan))),
    unsupported: (plan) => unsupportedFault(name, plan),
    remarksOn: ({ program }) => sharings.get(program),
  };
}

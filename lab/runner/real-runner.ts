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
import type { Runner } from "./runner.js";
import { type RunOnce, Sharing } from "./sharing.js";
import { summaryOf } from "./summary.js";

const TRIES = 3;

/** Runs a real trial again while the machine's stalls leave it unsettled. A bug that fails the run settles it. */
export async function untilSettled(
  run: () => Promise<History>,
  lock: Guarantees & Pick<Declaration, "accept">,
  onUnsettled?: () => void,
): Promise<History> {
  for (let tries = 1; ; tries++) {
    const history = await run();
    if (process.env.LL_DEBUG)
      console.error(
        `trial ${(performance.now() / 1000).toFixed(1)} try ${tries} took ${(history.endTime / 1000).toFixed(1)} seed ${history.plan.seed} ${history.plan.experiment ? "exp" : ""} ${history.plan.faults.map((f) => f.kind)} ${history.problem?.message ?? ""}`,
      );
    // An experiment, on a lock that is not yet learned, has its own rule for when to try again.
    if (tries === TRIES || history.problem || !history.learned) return history;
    const { kinds, unsettled } = judge(history, lock);
    if (kinds.some((kind) => isUnacceptedBug(kind, lock.accept)) || unsettled() === undefined) return history;
    onUnsettled?.();
  }
}

/** Of each program that says that it serves many clients. */
const sharings = new WeakMap<ClientProgram, Sharing>();

function sharingOf({ program, declaration }: LoadedLock): Sharing | undefined {
  if ("command" in program && program.manyClients && !sharings.has(program))
    sharings.set(program, new Sharing(declaration));
  return sharings.get(program);
}

export function realRunner(name: RealEngineName, engine: NamedEngine, admission: Admission): Runner {
  const run = async (lock: LoadedLock, plan: Plan, use: "plain" | "traced" | "search"): Promise<History> => {
    const { program, learned, declaration } = lock;
    const unadmitted: RunOnce = (own, isShared, watcher) =>
      engine.run(
        isShared ? { ...program, isShared } : program,
        own,
        learnedAt(learned, own.ttlMs),
        use === "traced",
        watcher,
      );
    const settled: RunOnce = (own, isShared, watcher) =>
      untilSettled(
        () => admission.run((machine) => unadmitted(own, isShared, { ...machine, ...watcher })),
        declaration,
        () => admission.backOff(),
      );
    const sharing = admission.limit > 1 ? sharingOf(lock) : undefined;
    sharing?.examine(unadmitted, plan);
    return refuseBrokenLock(
      lock,
      await (sharing && use === "search" ? sharing.run(settled, plan) : settled(plan, false)),
    );
  };
  return {
    engine: name,
    server: engine.server,
    batchSize: 1,
    get parallelism() {
      return admission.limit;
    },
    run: (lock, plan) => run(lock, plan, "plain"),
    trace: (lock, plan) => run(lock, plan, "traced"),
    summarise: (lock, plans) =>
      Promise.all(plans.map(async (plan) => summaryOf(await run(lock, plan, "search"), lock.declaration))),
    unsupported: (plan) => unsupportedFault(name, plan),
    remarksOn: ({ program }) => sharings.get(program),
  };
}

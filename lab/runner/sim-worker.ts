import { Worker } from "node:worker_threads";
import { Simulator } from "../engines/sim/simulator.js";
import { type Learned, learnedAt } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import type { LockProgram } from "../sandbox/connect-lock.js";
import type { Guarantees } from "../trial/trial.js";
import { summaryOf, type TrialSummary } from "./summary.js";

const HEARTBEAT_MS = 250;

new Worker(new URL("sim-lifeline.js", import.meta.url), { workerData: Number(process.argv[2]) });

const starting = Simulator.start();
const programs = new Map<number, LockProgram>();

const jobs = {
  declare: (simulator: Simulator, program: LockProgram) => simulator.declarationOf(program),
  inspect: (simulator: Simulator, program: LockProgram, plan: Plan) => simulator.inspect(program, plan),
  run: (simulator: Simulator, program: LockProgram, plan: Plan, learned?: Learned[]) =>
    simulator.run(program, plan, learnedAt(learned, plan.ttlMs)),
  trace: (simulator: Simulator, program: LockProgram, plan: Plan, learned?: Learned[]) =>
    simulator.trace(program, plan, learnedAt(learned, plan.ttlMs)),
  async summarise(
    simulator: Simulator,
    program: LockProgram,
    plans: Plan[],
    lock: Guarantees,
    learned?: Learned[],
  ): Promise<TrialSummary[]> {
    const summaries: TrialSummary[] = [];
    for (const plan of plans) {
      const summary = summaryOf(await simulator.run(program, plan, learnedAt(learned, plan.ttlMs)), lock);
      summaries.push(summary);
      if (summary.problem) break;
    }
    return summaries;
  },
};

export type SimJobs = typeof jobs;

export interface SimRequest {
  job: keyof SimJobs;
  programId: number;
  /** Sent to each worker once. */
  program?: LockProgram | undefined;
  args: unknown[];
}

export interface SimAnswer {
  result: unknown;
  /** The probes that ran for the first time in this process. */
  reached: number[];
}

export type SimResponse = "alive" | SimAnswer;

const respond = (response: SimResponse): void => void process.send?.(response);

process.on("message", async ({ job, programId, program, args }: SimRequest) => {
  if (program) programs.set(programId, program);
  const simulator = await starting;
  const result = await Reflect.apply(jobs[job], undefined, [simulator, programs.get(programId), ...args]);
  respond({ result, reached: simulator.reached.splice(0) });
});
process.on("disconnect", () => process.exit(0));
// Ctrl-C at a terminal, or a supervisor's SIGTERM, reaches every process of the group. Ending this one is the lab's to do.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
setInterval(respond, HEARTBEAT_MS, "alive");

import { loadLock } from "../explore/catalogue.js";
import type { Lab } from "../explore/lab.js";
import type { RealEngineName } from "../model/history.js";
import { sum } from "../model/numbers.js";
import { type Count, countUpdates, intervalOf } from "./count.js";
import type { Experiment, Variant } from "./experiment.js";

export interface Terms {
  engine: RealEngineName;
  seed: number;
  /** For each row, and how long each lasts. */
  trials: number;
  timeMs: number;
}

export interface Row extends Count {
  variant: string;
  fencing: boolean;
  interval: [low: number, high: number];
  /** Why its figures say nothing. */
  problem?: string | undefined;
}

/** Each variant with the token ignored, and the same plans with fencing. */
export async function runExperiment(lab: Lab, experiment: Experiment, terms: Terms): Promise<Row[]> {
  const { lockFile, service, variants } = experiment;
  const runner = await lab.runner(terms.engine, service);

  async function rowOf(variant: Variant, fencing: boolean): Promise<Row> {
    const lock = await loadLock(lab, lockFile, { FENCING: fencing ? "on" : "off" });
    const plans = Array.from({ length: terms.trials }, (_, trial) => variant.plan(terms.seed + trial, terms.timeMs));
    const trials = await Promise.all(
      plans.map(async (plan) => {
        const { events, problem } = await runner.run(lock, plan);
        return { ...countUpdates(events), problem, wasDisturbed: events.some(({ type }) => type === "fault") };
      }),
    );
    const total = (field: keyof Count): number => sum(trials.map((trial) => trial[field]));
    const count = { acknowledged: total("acknowledged"), lost: total("lost"), refused: total("refused") };
    const problem =
      trials.find((trial) => trial.problem)?.problem?.message ??
      (count.acknowledged === 0 ? "No update was acknowledged." : undefined) ??
      (trials.some(({ wasDisturbed }) => wasDisturbed) ? undefined : "It was over before its first fault.");
    return { variant: variant.name, fencing, ...count, interval: intervalOf(count), problem };
  }

  return Promise.all([false, true].flatMap((fencing) => variants.map((variant) => rowOf(variant, fencing))));
}

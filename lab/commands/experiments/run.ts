import { loadLock } from "../../loading/catalogue.js";
import type {
  ExperimentOptions,
  Measurement,
  PublishedExperiment,
  UpdateCount,
  Variant,
} from "../../model/measurement.js";
import { sum } from "../../model/numbers.js";
import type { Lab } from "../../runner/lab.js";
import { countUpdates, intervalOf } from "./count.js";

/** Each variant with the token ignored, and the same plans with fencing. */
export async function runExperiment(
  lab: Lab,
  experiment: PublishedExperiment,
  options: ExperimentOptions,
): Promise<Measurement[]> {
  const { lockFile, service, variants } = experiment;
  const runner = await lab.runner(options.engine, service);

  async function rowOf(variant: Variant, fencing: boolean): Promise<Measurement> {
    const lock = await loadLock(lab, lockFile, { FENCING: fencing ? "on" : "off" });
    const plans = Array.from({ length: options.trials }, (_, trial) =>
      variant.plan(options.seed + trial, options.timeMs),
    );
    const trials = await Promise.all(
      plans.map(async (plan) => {
        const { events, problem } = await runner.run(lock, plan);
        return { ...countUpdates(events), problem, wasDisturbed: events.some(({ type }) => type === "fault") };
      }),
    );
    const total = (field: keyof UpdateCount): number => sum(trials.map((trial) => trial[field]));
    const count = { acknowledged: total("acknowledged"), lost: total("lost"), refused: total("refused") };
    const problem =
      trials.find((trial) => trial.problem)?.problem?.message ??
      (count.acknowledged === 0 ? "No update was acknowledged." : undefined) ??
      (trials.some(({ wasDisturbed }) => wasDisturbed) ? undefined : "It was over before its first fault.");
    return { variant: variant.name, fencing, ...count, interval: intervalOf(count), problem };
  }

  return Promise.all([false, true].flatMap((fencing) => variants.map((variant) => rowOf(variant, fencing))));
}

import { availableParallelism } from "node:os";
import { expect, it, onTestFinished, vi } from "vitest";
import { inLab, Lab } from "../../../lab/runner/lab.js";

it("starts no real engine once it is closed, as it may be by Ctrl-C while that engine's code loads", async () => {
  const lab = new Lab(1);
  onTestFinished(() => lab.close());
  const refused = expect(lab.runner("real")).rejects.toThrow("The lab is closed.");
  await lab.close();
  await refused;
});

it("has a simulator on every core, unless the caller or LOCKLAB_SIM_WORKERS asks for fewer", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const sizeWith = (variable: string, workers?: number) => {
    vi.stubEnv("LOCKLAB_SIM_WORKERS", variable);
    return inLab(workers, async ({ pool }) => pool.size);
  };
  expect(await sizeWith("")).toBe(availableParallelism());
  expect(await sizeWith("1")).toBe(1);
  expect(await sizeWith("1", 2)).toBe(Math.min(2, availableParallelism()));
  await expect(sizeWith("0")).rejects.toThrow('LOCKLAB_SIM_WORKERS is "0". Give a whole number from 1 up.');
});

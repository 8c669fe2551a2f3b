import { afterAll, expect } from "vitest";
import { SimPool } from "../../../../lab/runner/sim-pool.js";
import { itFailsAsNetworksAndServersDo } from "../outages.js";
import { programOf } from "../real/harness.js";

const pool = new SimPool(1);
afterAll(() => pool.close());

itFailsAsNetworksAndServersDo(async (file, plan, env) => {
  const history = await pool.ask("run", await programOf(file, env), plan, undefined);
  expect(history.problem).toBeUndefined();
  return history;
});

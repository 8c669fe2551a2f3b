import { ignoredCancel } from "../../checks/cancelled/ignored.js";
import { unfitAfterCancel } from "../../checks/cancelled/unfit-client.js";
import { crash } from "../../checks/crash.js";
import { foreignRelease } from "../../checks/foreign-release.js";
import { hang } from "../../checks/hang.js";
import { lostUpdate } from "../../checks/lost-update.js";
import { needlessLoss } from "../../checks/needless-loss.js";
import { overlap } from "../../checks/overlap.js";
import { stuck } from "../../checks/stuck.js";
import { tokenOrder } from "../../checks/token-order.js";
import { unavailable } from "../../checks/unavailable.js";
import { unfair } from "../../checks/unfair.js";
import { unreleased } from "../../checks/unreleased.js";
import type { Workload } from "../contract.js";
import { Probes } from "./probes.js";
import { Stock } from "./stock.js";

/** Clients take a lock, and sell one item of a stock under it. */
export const mutex: Workload = {
  begin(host, calls) {
    const [stock, probes] = [new Stock(host), new Probes(host, calls)];
    return { serve: (step, key) => stock.serve(step, key), afterPlan: () => probes.next() };
  },
  plans: async () => ({
    sweep: (await import("./plans/sweep.js")).sweepPlans,
    random: (await import("./plans/random-plans.js")).arbitraryPlan,
  }),
  checks: [
    foreignRelease,
    overlap,
    lostUpdate,
    tokenOrder,
    stuck,
    unavailable,
    hang,
    crash,
    unfair,
    unreleased,
    needlessLoss,
    ignoredCancel,
    unfitAfterCancel,
  ],
};

import { describe } from "vitest";
import { itFailsAsNetworksAndServersDo } from "../outages.js";
import { describeReal, useEngine } from "./harness.js";

describeReal("outages of real servers", () => {
  const { run } = useEngine();
  describe.concurrent("as in the simulator", () => itFailsAsNetworksAndServersDo(run));
});

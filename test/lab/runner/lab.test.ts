import { expect, it, onTestFinished } from "vitest";
import { Lab } from "../../../lab/runner/lab.js";

it("starts no real engine once it is closed, as it may be by Ctrl-C while that engine's code loads", async () => {
  const lab = new Lab(1);
  onTestFinished(() => lab.close());
  const refused = expect(lab.runner("real")).rejects.toThrow("The lab is closed.");
  await lab.close();
  await refused;
});

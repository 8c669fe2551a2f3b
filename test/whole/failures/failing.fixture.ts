import { beforeAll, describe, expect, it } from "vitest";
import { client, planOf, TRY_ONCE, useEngine } from "../../lab/engines/real/harness.js";
import { locklab } from "../../support/cli.js";

const { run } = useEngine();

it("passes", () => locklab(["--version"]));

it("runs", async () => {
  const { cwd } = await locklab(["run", "wrong-release", "--lock", "naive-del"]);
  await locklab(["run", "calm", "--lock", "no-lock", "--engine", "real"], { cwd });
  const { exitCode } = await locklab(["run", "nothing"], { cwd });
  expect(exitCode).toBe(0);
});

it.concurrent.each(["A", "B"])("trial of %s", async (name) => {
  await run(TRY_ONCE, planOf([client(name)]));
  expect(name).toBe("B");
});

describe("a suite", () => {
  beforeAll(() => Promise.reject(new Error("No set-up")));
  it("is skipped", () => expect.unreachable());
});

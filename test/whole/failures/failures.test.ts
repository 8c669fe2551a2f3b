import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { expect, it } from "vitest";
import { scratchFolder } from "../../support/cli.js";
import { describeWithPrograms, REAL_ENGINE } from "../../support/real-servers.js";

describeWithPrograms(REAL_ENGINE, "a run of the tests", () => {
  it("keeps what each failed test ran, and ends with the failures", async () => {
    const args = ["run", "--root", ".", "--config", "test/whole/failures/vitest.fixture.config.ts"];
    const vitest = execaNode("node_modules/vitest/vitest.mjs", args, { nodeOptions: [], reject: false });
    const { exitCode, stdout } = await vitest;
    // Moved, so that this run's log does not end with them.
    const [cwd, original] = [scratchFolder(), resolve("test-failures", String(vitest.pid))];
    const folder = join(cwd, "test-failures", "1");
    cpSync(original, folder, { recursive: true });
    rmSync(original, { recursive: true });
    expect(exitCode).toBe(1);
    expect(stdout.split("\n").at(-1)).toContain(original);

    const names = readdirSync(folder).sort();
    expect(names).toEqual(["failures.txt", expect.stringMatching(/^runs\./), expect.stringMatching(/^trial-of-A\./)]);
    const [, runs, trial] = names;
    const read = (...path: string[]) => readFileSync(join(folder, ...path), "utf8");
    const parse = (...path: string[]) => JSON.parse(read(...path));
    expect(parse(runs, "1-locklab/command.json").args).toEqual(["run", "wrong-release", "--lock", "naive-del"]);
    expect(read(runs, "1-locklab/stdout")).toContain("foreign-release");
    expect(parse(runs, "1-locklab/report/report.json").results).toMatchObject([{ lock: "naive-del" }]);
    expect(parse(runs, "1-locklab/report/naive-del.wrong-release.history.json").engine).toBe("sim");
    expect(parse(runs, "2-locklab/trial-1.history.json").engine).toBe("real");
    expect(read(runs, "3-locklab/stderr")).toContain("nothing");
    expect(readdirSync(join(folder, runs)).at(-1)).toMatch(/^4-cli-test-/);
    expect(parse(trial, "1-trial/history.json").plan.clients).toMatchObject([{ name: "A" }]);

    const { stdout: tail } = await execaNode(resolve("scripts/print-failures.js"), { cwd, nodeOptions: [] });
    for (const words of ["No set-up", "> runs", "expected 2 to be +0", "> trial of A", join(original, trial)])
      expect(tail).toContain(words);
    expect(tail.split("\n").at(-1)).toContain(join(cwd, "test-failures"));
  });
});

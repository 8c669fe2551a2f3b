import { execa } from "execa";
import { expect, it, onTestFinished, vi } from "vitest";
import { packagePath } from "../../../../../lab/system/paths.js";
import { describeWithDocker, docker } from "../../../../support/docker.js";

const PATIENCE = { timeout: 90_000, interval: 200 };

/** A lab in a trial that never ends. Other tests' labs share the engine, so it is known by its process id. */
async function startLab() {
  const script = packagePath("test/lab/engines/real/lab-process.mjs");
  const lab = execa(process.execPath, [script, "standalone", "docker"], { reject: false });
  onTestFinished(async () => {
    lab.kill();
    await lab;
  });
  const containers = () => docker("ps", "--all", "--quiet", "--filter", `name=locklab-${lab.pid}-`);
  const container = await vi.waitUntil(async () => (await containers())[0], PATIENCE);
  const hasStalledServer = async () =>
    expect((await docker("top", container, "-o", "pid,stat,comm")).join("\n")).toMatch(/ T\S* +redis-server/);
  return { lab, container, containers, untilInTrial: () => vi.waitFor(hasStalledServer, PATIENCE) };
}

describeWithDocker("the docker engine's container", () => {
  it("has one port, on loopback, and no network of its own, and is gone after close()", async () => {
    const { lab, container, containers, untilInTrial } = await startLab();
    await untilInTrial();
    expect(await docker("port", container)).toEqual([expect.stringMatching(/-> 127\.0\.0\.1:\d+$/)]);
    expect(await docker("ps", "--filter", `id=${container}`, "--format", "{{.Networks}}")).toEqual(["bridge"]);
    lab.stdin.write("close");
    expect(await lab).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("closed before") });
    expect(await containers()).toEqual([]);
  });

  it("is gone when Ctrl-C has ended the lab", async () => {
    const { lab, containers, untilInTrial } = await startLab();
    await untilInTrial();
    lab.kill("SIGINT");
    await lab;
    expect(await containers()).toEqual([]);
  });

  it("is removed after a Ctrl-C that comes while it starts", async () => {
    const { lab, containers } = await startLab();
    lab.kill("SIGINT");
    await expect.poll(containers, PATIENCE).toEqual([]);
  });

  it("removes itself after the lab is killed", async () => {
    const { lab, containers, untilInTrial } = await startLab();
    await untilInTrial();
    lab.kill("SIGKILL");
    await expect.poll(containers, PATIENCE).toEqual([]);
  });

  it("ends the trial unjudged when it dies", async () => {
    const { lab, container, untilInTrial } = await startLab();
    await untilInTrial();
    await docker("kill", container);
    expect(JSON.parse((await lab).stdout)).toEqual({ kind: "harness", message: "The lab lost its container." });
  });
});

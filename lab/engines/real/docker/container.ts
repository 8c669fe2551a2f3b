import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { build } from "esbuild";
import { onExit } from "signal-exit";
import { messageOf, UsageError } from "../../../model/errors.js";
import { packagePath } from "../../../system/paths.js";
import { LOOPBACK } from "../../../system/sockets.js";
import { DEADLINE_MS } from "../../../system/waiting.js";
import type { Docker } from "./daemon.js";
import { AGENT_IS_READY, AGENT_PORT, SECRET_VARIABLE } from "./protocol.js";
import { removeContainer } from "./remove-container.js";

/** Not the root, where newer Nodes look for no package.json. */
const FOLDER = "/locklab-agent";
const AGENT_PATH = `${FOLDER}/agent.js`;
const NOBODY = "65534:65534";

const built = (file: string): string => packagePath("dist", "lab", "engines", "real", "docker", file);

/** Starts the one container of an engine, and connects to its agent. It does not outlive the lab, however that ends. */
export async function startContainer(docker: Docker, image: string) {
  const name = `locklab-${process.pid}-${randomUUID().slice(0, 8)}`;
  const secret = randomUUID();
  const container = (await describeContainer(docker, image))
    .withName(name)
    .withEnvironment({ [SECRET_VARIABLE]: secret });
  let hasStarted = false;
  const stopWatchingExit = onExit(() => {
    const args = [built("remove-main.js"), name];
    // While the lab is uploading to a container, Docker cannot remove it until the lab has gone.
    if (hasStarted) spawnSync(process.execPath, args, { stdio: "ignore", timeout: DEADLINE_MS });
    else spawn(process.execPath, args, { stdio: "ignore", detached: true });
  });
  const remove = async (): Promise<void> => {
    stopWatchingExit();
    // If Docker has gone, so has the container, and what the trials found still stands.
    await removeContainer(docker, name).catch(() => {});
  };
  try {
    const socket = connect((await container.start()).getMappedPort(AGENT_PORT), LOOPBACK);
    hasStarted = true;
    await once(socket, "connect");
    socket.write(secret);
    return { socket, remove };
  } catch (error) {
    await remove();
    throw new UsageError(
      `The lab's container did not start, or its port on ${LOOPBACK} cannot be reached (${messageOf(error).trim()}). ` +
        "It needs a Docker that runs on this machine.",
    );
  }
}

async function describeContainer({ testcontainers: { GenericContainer, Wait } }: Docker, image: string) {
  class SelfRemovingContainer extends GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      this.hostConfig.AutoRemove = true;
      this.hostConfig.Init = true;
      // Testcontainers would publish it on every interface.
      this.hostConfig.PortBindings = { [`${AGENT_PORT}/tcp`]: [{ HostIp: LOOPBACK, HostPort: "0" }] };
    }
  }
  return (
    new SelfRemovingContainer(image)
      // Ryuk would be one more image to pull, and one more container that stays after the run.
      .withAutoCleanup(false)
      .withCopyContentToContainer([{ content: await bundleAgent(), target: AGENT_PATH, mode: 0o644 }])
      // The lab's code finds its own package by this file.
      .withCopyFilesToContainer([
        { source: packagePath("package.json"), target: `${FOLDER}/package.json`, mode: 0o644 },
      ])
      .withEntrypoint(["node"])
      .withCommand([AGENT_PATH])
      .withUser(NOBODY)
      .withWorkingDir("/tmp")
      .withEnvironment({ HOME: "/tmp" })
      .withExposedPorts(AGENT_PORT)
      .withWaitStrategy(Wait.forLogMessage(AGENT_IS_READY))
      .withStartupTimeout(DEADLINE_MS)
  );
}

async function bundleAgent(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [built("agent-main.js")],
    bundle: true,
    platform: "node",
    format: "esm",
    // The bundle's CommonJS packages need a `require`.
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

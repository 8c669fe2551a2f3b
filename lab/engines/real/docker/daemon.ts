import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import pTimeout from "p-timeout";
import type { ContainerRuntimeClient } from "testcontainers";
import { messageOf, UsageError } from "../../../model/errors.js";
import { packagePath } from "../../../system/paths.js";

export interface Docker {
  testcontainers: typeof import("testcontainers");
  client: ContainerRuntimeClient;
}

const ANSWER_MS = 8000;

/** Rejects with a `UsageError` that says what is missing. */
export async function findDocker(): Promise<Docker> {
  const testcontainers = await loadTestcontainers();
  const address = process.env.DOCKER_HOST;
  const reach = async (): Promise<ContainerRuntimeClient> => {
    if (address) await knock(address);
    return testcontainers.getContainerRuntimeClient();
  };
  try {
    return { testcontainers, client: await pTimeout(reach(), { milliseconds: ANSWER_MS }) };
  } catch {
    throw new UsageError(
      address
        ? `Docker does not answer at ${address}. Start it, or mend DOCKER_HOST.`
        : "Docker does not answer. Install or start it, or set DOCKER_HOST to its socket.",
    );
  }
}

/** Loaded only here, since it is an optional peer. */
async function loadTestcontainers(): Promise<Docker["testcontainers"]> {
  try {
    return await import("testcontainers");
  } catch (error) {
    const { peerDependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
    const isAbsent = messageOf(error).includes("Cannot find package 'testcontainers'");
    throw new UsageError(
      `The docker engine needs testcontainers, which ${isAbsent ? "is not installed" : "does not load"}. ` +
        `Run \`npm install --save-dev --save-exact testcontainers@${peerDependencies.testcontainers}\`.`,
    );
  }
}

/** If the engine that the user named is down, Testcontainers would quietly take another. */
async function knock(address: string): Promise<void> {
  const { hostname, port, pathname } = new URL(address);
  const socket = (hostname ? connect(Number(port), hostname) : connect(pathname)).unref();
  await once(socket, "connect");
  socket.destroy();
}

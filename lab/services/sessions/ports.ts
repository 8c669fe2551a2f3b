import { randomInt } from "node:crypto";
import getPort from "get-port";
import type { Resource } from "../../system/scope.js";
import { LOOPBACK } from "../../system/sockets.js";

/** Below the ports that systems hand out by themselves, so that none is taken while its server is down. */
const [LOWEST, HIGHEST] = [12_000, 32_000];

const reserved = new Set<number>();

function* candidates(): Generator<number> {
  for (;;) yield randomInt(LOWEST, HIGHEST);
}

/** Members are told each other's ports before they start, and keep them through a restart. */
export async function reservePorts(count: number): Promise<Resource & { ports: number[] }> {
  const ports: number[] = [];
  while (ports.length < count) {
    const port = await getPort({ host: LOOPBACK, port: candidates(), exclude: reserved });
    reserved.add(port);
    ports.push(port);
  }
  return {
    ports: [...ports],
    async dispose() {
      for (const port of ports.splice(0)) reserved.delete(port);
    },
  };
}

import { once } from "node:events";
import { onTestFinished, vi } from "vitest";

export const ENGINE = ["--engine", process.env.TESTED_ENGINE ?? "real"];

export const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 5 });

/** Gives the port on which it listens until the test ends. */
export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

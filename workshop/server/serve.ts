import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { messageOf, UsageError } from "../../lab/model/errors.js";
import type { Lab } from "../../lab/runner/lab.js";
import { ExerciseWatcher } from "./exercise-watcher.js";
import { workshopApp } from "./http/app.js";
import { LOOPBACK } from "./http/own-origin.js";
import { Playground } from "./playground.js";

function whyNoPort(error: NodeJS.ErrnoException, port: number): UsageError {
  const why =
    error.code === "EADDRINUSE" ? "is in use, perhaps by another workshop" : `cannot be used: ${messageOf(error)}`;
  return new UsageError(`Port ${port} ${why}. Choose another with --port, or any free one with --port 0.`);
}

/** Serves the workshop until the process ends, and rejects if it cannot start. `folder` holds the exercises to grade. */
export async function serveWorkshop(
  lab: Lab,
  { port, folder }: { port: number; folder: string | undefined },
  onListening: (url: string) => void,
): Promise<void> {
  const watcher = folder === undefined ? undefined : new ExerciseWatcher(folder);
  const loading = Playground.load(lab);
  // Its rejection is met below, unless the port fails first.
  loading.catch(() => {});
  let server: ReturnType<typeof serve> | undefined;
  try {
    server = serve({ fetch: workshopApp(loading, watcher).fetch, hostname: LOOPBACK, port });
    await once(server, "listening").catch((error) => Promise.reject(whyNoPort(error, port)));
    onListening(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`);
    // The first lesson and the playground come before the grades of files that nobody has touched yet.
    await (await loading).warm();
    void watcher?.gradeWaiting();
    await once(server, "close");
  } finally {
    watcher?.close();
    server?.close();
  }
}

// A thread of the simulator's process, which ends that process once the lab has gone. The main thread cannot be relied
// on for this: the lock's code may be spinning there.
import { workerData as labPid } from "node:worker_threads";

const CHECK_MS = 250;

setInterval(() => {
  if (process.ppid !== labPid) process.kill(process.pid, "SIGKILL");
}, CHECK_MS);

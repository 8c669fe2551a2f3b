// Runs first in each worker thread that a lock starts.

import { BroadcastChannel, getEnvironmentData } from "node:worker_threads";
import { guardClient, type Inheritance, THREADS } from "./guard-client.js";

const inheritance = getEnvironmentData(THREADS) as Inheritance;

guardClient({
  inheritance: () => inheritance,
  refused(message) {
    const channel = new BroadcastChannel(THREADS);
    channel.postMessage(message);
    channel.close();
  },
  allowed() {},
  mayGoWithout: () => false,
});

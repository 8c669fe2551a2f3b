// Runs first in each worker thread that a lock starts.

import { BroadcastChannel, getEnvironmentData } from "node:worker_threads";
import { guardClient, THREADS, type ThreadSettings } from "./guard-client.js";

const settings = getEnvironmentData(THREADS) as ThreadSettings;

guardClient({
  settings: () => settings,
  refused(message) {
    const channel = new BroadcastChannel(THREADS);
    channel.postMessage(message);
    channel.close();
  },
  allowed() {},
  mayGoWithout: () => false,
});

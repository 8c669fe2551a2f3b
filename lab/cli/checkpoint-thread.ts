import { workerData } from "node:worker_threads";
import { publish } from "../commands/publish.js";
import type { Checkpoint } from "./checkpoints.js";

const { findings, flags }: Checkpoint = workerData;
await publish(findings, flags);

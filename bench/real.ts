import { OTHER_SERVICES } from "../lab/model/service.js";
import { measureRow } from "./measure.js";
import type { Row } from "./row.js";

/** What scripts/install-exec-examples.sh builds. */
const PROGRAMS = [
  "examples/exec/redis-py/.venv/bin/python examples/exec/redis-py/lock.py",
  "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar examples/exec/redisson/target/lock.jar",
];

export async function* measureReal(): AsyncGenerator<Row> {
  yield await measureRow(["run", "gc-pause", "--lock", "watchdog", "--engine", "real"]);
  yield await measureRow(["run", "--engine", "real"]);
}

export async function* measureServices(): AsyncGenerator<Row> {
  for (const service of OTHER_SERVICES) yield await measureRow(["run", "--service", service]);
}

export async function* measureExec(): AsyncGenerator<Row> {
  for (const command of PROGRAMS) {
    yield await measureRow(["run", "calm", "--exec", command]);
    yield await measureRow(["test", "--exec", command]);
  }
}

import { OTHER_SERVICES } from "../lab/model/service.js";
import { measureRow } from "./measure.js";
import type { Row } from "./row.js";

export async function* measureReal(): AsyncGenerator<Row> {
  yield await measureRow(["run", "gc-pause", "--lock", "watchdog", "--engine", "real"]);
  yield await measureRow(["run", "--engine", "real"]);
}

export async function* measureServices(): AsyncGenerator<Row> {
  for (const service of OTHER_SERVICES) yield await measureRow(["run", "--service", service]);
}

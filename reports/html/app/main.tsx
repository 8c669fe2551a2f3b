import { gunzipSync, strFromU8, strToU8 } from "fflate";
import { render } from "preact";
import { plain } from "../../text.js";
import type { Timeline } from "../../timeline/model.js";
import type { PageData } from "../data.js";
import { Timelines } from "./finding.js";
import { ReportPage } from "./report.js";
import { restoreTheme } from "./theme.js";

const parse = (json: string) => JSON.parse(json, (_, value) => (typeof value === "string" ? plain(value) : value));

const { report, timelines }: PageData = parse(document.getElementById("data")?.textContent ?? "");

let unpacked: Map<string, Timeline> | undefined;
function timelineAt(path: string): Timeline | undefined {
  if (!unpacked) {
    const byPath: Record<string, Timeline> = parse(strFromU8(gunzipSync(strToU8(atob(timelines), true))));
    unpacked = new Map(Object.entries(byPath).map(([known, timeline]) => [plain(known), timeline]));
  }
  return unpacked.get(path);
}

restoreTheme();
render(
  <Timelines.Provider value={timelineAt}>
    <ReportPage report={report} />
  </Timelines.Provider>,
  document.getElementById("app") ?? document.body,
);

import { download } from "../../reports/html/app/download.js";
import { replayCommand, slug } from "../../reports/text.js";
import type { Run } from "../protocol.js";

export function SavePlan({ run }: { run: Run }) {
  const fileName = `${slug(run.lock)}.plan.json`;
  const save = (): void => download(fileName, "application/json", `${JSON.stringify(run.saved, null, 2)}\n`);
  return (
    <p class="save">
      <button type="button" onClick={save}>
        Save the plan
      </button>{" "}
      <code class="quiet">{replayCommand(fileName)}</code>
    </p>
  );
}

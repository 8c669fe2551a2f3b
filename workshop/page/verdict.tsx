import { damageWords } from "../../lab/model/cost.js";
import type { Finding } from "../../lab/model/finding.js";
import { count } from "../../lab/model/words.js";
import { blameWords } from "../../reports/words.js";
import type { Run } from "../protocol.js";

/** The finding that says most: a bug before a limit, and the harm before what let it happen. */
export function chiefFinding({ findings }: Run): Finding | undefined {
  const bugs = findings.filter(({ blame }) => blame === "bug");
  const worst = bugs.length > 0 ? bugs : findings;
  return worst.find(({ check, cause }) => check === "lost-update" && cause === worst[0]?.cause) ?? worst[0];
}

function Badge({ run }: { run: Run }) {
  const finding = chiefFinding(run);
  if (finding) return <span class={`badge ${finding.blame}`}>{blameWords(finding)}</span>;
  return <span class={`badge ${run.verdict}`}>{run.verdict === "held" ? "✓ Held" : "? Inconclusive"}</span>;
}

export function Verdict({ run }: { run: Run }) {
  const checks = [...new Set(run.findings.map(({ check }) => check))].join(", ");
  const nothing = `Nothing went wrong in this run, with ${count(run.grants, "grant")} of the lock.`;
  return (
    <p class="verdict">
      <Badge run={run} />
      <span>
        {checks && <b>{checks}:</b>} {chiefFinding(run)?.summary ?? run.reason ?? nothing}{" "}
        {run.damage && <span class="quiet">{damageWords(run.damage)}</span>}
        {!run.damage && checks.includes("overlap") && <b>No sale was lost.</b>}
      </span>
    </p>
  );
}

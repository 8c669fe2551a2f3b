import { Fragment } from "preact";
import type { Report, SavedFinding, SavedResult } from "../../../lab/model/report.js";
import { headline } from "../../headline.js";
import { adviceWords } from "../../margins.js";
import { matrixOf } from "../../matrix.js";
import { aboutWords, BLAMES, settingWords, versionWords } from "../../words.js";
import { type AnchorOf, anchorsFor } from "./anchors.js";
import { FindingCard } from "./finding.js";
import { KeptTrial } from "./kept-trial.js";
import { CostPlot, CoveragePlot, MarginsPlot } from "./plots.js";
import { Suite } from "./suite.js";
import { switchTheme } from "./theme.js";

const STATUSES = {
  0: ["held", "✓ Passed"],
  1: ["bug", "✗ Failed"],
  2: ["bug", "✗ Failed"],
  3: ["limit", "? Inconclusive"],
} as const;

const WORKLOAD =
  "In each trial, clients take the lock, read a stock, work, write it back less one, and release, while the lab injects faults.";

const List = ({ texts }: { texts: readonly string[] }) => (
  <ul>
    {texts.map((text, index) => (
      <li key={index}>{text}</li>
    ))}
  </ul>
);

/** A limit is a cause, which may trip several checks. */
const byCause = (findings: SavedFinding[]): SavedFinding[] =>
  [...new Set(findings.map(({ cause }) => cause))].flatMap((cause) =>
    findings.filter((finding) => finding.cause === cause),
  );

function Findings({ result, anchorOf }: { result: SavedResult; anchorOf: AnchorOf }) {
  const groups = [
    { title: "Bugs", findings: result.findings.filter(({ blame }) => blame === "bug") },
    { title: "Limits of the design", findings: byCause(result.findings.filter(({ blame }) => blame === "limit")) },
  ].filter(({ findings }) => findings.length > 0);
  return (
    <>
      {groups.map(({ title, findings }, group) => (
        <section key={title}>
          <h2>{result.engine === "log" ? "Violations" : title}</h2>
          {findings.map((finding, index) => (
            <Fragment key={index}>
              {title !== "Bugs" && finding.cause !== findings[index - 1]?.cause && <h3>{finding.cause}</h3>}
              <FindingCard finding={finding} result={result} id={anchorOf(finding)} startsOpen={group + index === 0} />
            </Fragment>
          ))}
        </section>
      ))}
    </>
  );
}

export function ReportPage({ report }: { report: Report }) {
  const { command, results, exitCode } = report;
  const isSuite = command === "run";
  const anchorOf = anchorsFor(results, isSuite);
  const [tone, status] = STATUSES[exitCode];
  const subjects = isSuite ? (matrixOf(results).rows[0]?.cells ?? []) : results;
  const remarks = results.flatMap((result) => result.remarks ?? []);
  const isLog = results.every(({ engine }) => engine === "log");
  return (
    <main>
      <header>
        <div class="top">
          <span class={`badge ${tone}`}>{status}</span>
          <span class="quiet">
            <code>locklab {command}</code> · {settingWords(report)}
          </span>
          <button type="button" onClick={switchTheme}>
            Light / dark
          </button>
        </div>
        <h1>{headline(report)}</h1>
        {!isLog && (
          <p class="quiet">
            {WORKLOAD} {BLAMES}
          </p>
        )}
      </header>
      {isSuite ? (
        <Suite report={report} anchorOf={anchorOf} />
      ) : (
        results.map((result, index) => (
          <div key={index}>
            {result.margins && <List texts={adviceWords(result)} />}
            <MarginsPlot result={result} />
            <Findings result={result} anchorOf={anchorOf} />
            <KeptTrial result={result} />
            <CostPlot cells={[result]} />
          </div>
        ))
      )}
      {remarks.length > 0 && (
        <section>
          <h2>Remarks</h2>
          <List texts={remarks} />
        </section>
      )}
      <section>
        <h2>What was covered</h2>
        <List texts={subjects.flatMap(aboutWords)} />
        {subjects.map((result, index) => (
          <CoveragePlot key={index} result={result} />
        ))}
      </section>
      <footer class="quiet">
        {!isLog && "“Held” means that nothing was found in these trials. It is not a proof. "}
        Exit code {exitCode}. Versions: {versionWords(report)}.
      </footer>
    </main>
  );
}

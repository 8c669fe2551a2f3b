import { Fragment } from "preact";
import type { Report, SavedResult } from "../../../lab/model/report.js";
import { count, listed } from "../../../lab/model/words.js";
import { groupedFindings, isBug } from "../../groups.js";
import { headline } from "../../headline.js";
import { adviceWords } from "../../margins.js";
import { matrixOf } from "../../matrix.js";
import { aboutWords, BLAMES, settingWords, versionWords } from "../../words.js";
import { type AnchorOf, anchorsFor } from "./anchors.js";
import { Unreached } from "./code.js";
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

/** A log's findings stand for all the violations of one cause on one key, and only some keys have one. */
function untoldWords({ log, findings }: SavedResult): string | undefined {
  const all = log ? log.overlaps + log.tokenFaults : 0;
  const untold = findings.reduce((left, { occurrences = 1 }) => left - occurrences, all);
  if (all <= findings.length) return undefined;
  const rest =
    untold > 0 ? ` Keys that are not shown have ${count(untold, "more violation")}: see “What was covered”.` : "";
  return `Each of these is the worst case of one cause on one key.${rest}`;
}

/** Each bug and each limit that the headline counts has a heading, with a card for every check that it trips. */
function Findings({ result, anchorOf }: { result: SavedResult; anchorOf: AnchorOf }) {
  const all = groupedFindings(result);
  const [bugs, limits] = [all.filter(isBug), all.filter((group) => !isBug(group))];
  const parts = (
    result.log
      ? [{ title: "Violations", groups: [...bugs, ...limits] }]
      : [
          { title: "Bugs", groups: bugs },
          { title: "Limits of the design", groups: limits },
        ]
  ).filter(({ groups }) => groups.length > 0);
  const first = parts[0]?.groups[0]?.[0];
  const untold = untoldWords(result);
  return (
    <>
      {parts.map(({ title, groups }) => (
        <section key={title}>
          <h2>{title}</h2>
          {untold && <p class="quiet">{untold}</p>}
          {groups.map((group, index) => (
            <Fragment key={index}>
              {!result.log && (
                <h3>
                  {isBug(group) ? "Bug" : "Limit"} {index + 1}: {group[0].cause}
                </h3>
              )}
              {group.map((finding) => (
                <FindingCard
                  key={anchorOf(finding)}
                  finding={finding}
                  result={result}
                  id={anchorOf(finding)}
                  startsOpen={finding === first}
                />
              ))}
            </Fragment>
          ))}
        </section>
      ))}
    </>
  );
}

/** Two inputs may have one name, so it gives their paths. */
const InputHeading = ({ report, result }: { report: Report; result: SavedResult }) => (
  <>
    <h2>{listed(result.inputs ?? [result.lock])}</h2>
    <p>{headline({ ...report, results: [result] })}</p>
  </>
);

function Covered({ subjects }: { subjects: readonly SavedResult[] }) {
  const remarks = subjects.flatMap((result) => result.remarks ?? []);
  const files = subjects.flatMap(({ inputs = [] }) =>
    inputs.length > 1 ? [`${listed(inputs)} are read as one log.`] : [],
  );
  return (
    <>
      {remarks.length > 0 && (
        <section>
          <h2>Remarks</h2>
          <List texts={remarks} />
        </section>
      )}
      <section>
        <h2>What was covered</h2>
        <List texts={[...files, ...subjects.flatMap(aboutWords)]} />
        {subjects.map((result, index) => (
          <Fragment key={index}>
            <Unreached ranges={result.coverage?.unreached ?? []} />
            <CoveragePlot result={result} />
          </Fragment>
        ))}
      </section>
    </>
  );
}

export function ReportPage({ report }: { report: Report }) {
  const { command, results, exitCode } = report;
  const isSuite = command === "run";
  const anchorOf = anchorsFor(results, isSuite);
  const [tone, status] = STATUSES[exitCode];
  const isLog = results.every(({ engine }) => engine === "log");
  return (
    <main>
      <header>
        <div class="top">
          <span class={`badge ${tone}`}>{status}</span>
          <span class="quiet">
            <code>locklab {command}</code> · {settingWords(report)}
            {report.mergedShards && ` Merged from ${count(report.mergedShards, "shard")}.`}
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
          <div key={index} class={results.length > 1 ? "input" : undefined}>
            {results.length > 1 && <InputHeading report={report} result={result} />}
            {result.margins && <List texts={adviceWords(result)} />}
            <MarginsPlot result={result} />
            <Findings result={result} anchorOf={anchorOf} />
            <KeptTrial result={result} />
            <CostPlot cells={[result]} />
            <Covered subjects={[result]} />
          </div>
        ))
      )}
      {isSuite && <Covered subjects={matrixOf(results).rows[0]?.cells ?? []} />}
      <footer class="quiet">
        {!isLog && "“Held” means that nothing was found in these trials. It is not a proof. "}
        Exit code {exitCode}. Versions: {versionWords(report)}.
      </footer>
    </main>
  );
}

import type { Report, SavedResult } from "../../../lab/model/report.js";
import { capitalised, count } from "../../../lab/model/words.js";
import { matrixOf } from "../../matrix.js";
import { surpriseWords, whereWords } from "../../words.js";
import type { AnchorOf } from "./anchors.js";
import { Disclosure } from "./disclosure.js";
import { FindingCard } from "./finding.js";
import { KeptTrial } from "./kept-trial.js";
import { Matrix, outcomeWords, toneOf } from "./matrix.js";
import { CostPlot } from "./plots.js";

function cellWords(cell: SavedResult): string {
  const { lock, claims, reason, grants, asExpected, verdict } = cell;
  return [
    asExpected === false && capitalised(surpriseWords(cell)),
    reason,
    verdict === "held" && `Nothing was found in ${count(cell.trials, "trial")}.`,
    verdict === "held" && grants !== undefined && `There ${grants === 1 ? "was" : "were"} ${count(grants, "grant")}.`,
    verdict !== "not-applicable" && `${lock} ${claims}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Cell({ cell, anchorOf, startsOpen }: { cell: SavedResult; anchorOf: AnchorOf; startsOpen: boolean }) {
  const summary = (
    <>
      <b>{cell.lock}</b> <span class={`tone ${toneOf(cell)}`}>{outcomeWords(cell)}</span>
    </>
  );
  return (
    <Disclosure id={anchorOf(cell)} class="cell" startsOpen={startsOpen} summary={summary}>
      {() => (
        <>
          <p class="quiet">{cellWords(cell)}</p>
          {cell.findings.map((finding, index) => (
            <FindingCard key={index} finding={finding} result={cell} id={anchorOf(finding)} startsOpen={index === 0} />
          ))}
          <KeptTrial result={cell} />
        </>
      )}
    </Disclosure>
  );
}

/** What `run` found: what needs a look, the matrix, and each scenario with its lesson. */
export function Suite({ report, anchorOf }: { report: Report; anchorOf: AnchorOf }) {
  const { rows } = matrixOf(report.results);
  const baseline = rows.find(({ scenario }) => scenario === report.scenarios?.find(({ showsCost }) => showsCost)?.name);
  const troubled = report.results.filter(({ exitCode }) => exitCode !== 0);
  const telling =
    report.results.find(({ findings }) => findings.length > 0) ?? report.results.find(({ keptHistory }) => keptHistory);
  const lead = troubled[0] ?? (rows.length === 1 ? telling : undefined);
  return (
    <>
      {troubled.length > 0 && (
        <section>
          <h2>Why this run did not pass</h2>
          <ul>
            {troubled.map((cell, index) => (
              <li key={index}>
                <a href={`#${anchorOf(cell)}`}>{whereWords(cell)}</a>:{" "}
                {cell.findings.find(({ fails }) => fails)?.summary ??
                  (cell.exitCode === 1 ? surpriseWords(cell) : cell.reason)}
              </li>
            ))}
          </ul>
        </section>
      )}
      <Matrix report={report} anchorOf={anchorOf} />
      {baseline && rows.length > 1 && (
        <section>
          <h2>What each lock costs, in {baseline.scenario}</h2>
          <CostPlot cells={baseline.cells} />
        </section>
      )}
      <section>
        <h2>Scenarios and their lessons</h2>
        {rows.map(({ scenario, cells }) => {
          const { title, lesson } = report.scenarios?.find(({ name }) => name === scenario) ?? {};
          const summary = (
            <span class="what">
              <span class="sentence">
                {scenario}: {title}
              </span>
              <span class="lesson">{lesson}</span>
            </span>
          );
          const startsOpen = rows.length === 1 || lead?.scenario === scenario;
          return (
            <Disclosure
              key={scenario}
              id={anchorOf(scenario)}
              class="scenario card"
              startsOpen={startsOpen}
              summary={summary}
            >
              {() => (
                <>
                  {cells.map((cell, index) => (
                    <Cell key={index} cell={cell} anchorOf={anchorOf} startsOpen={cell === lead} />
                  ))}
                  <CostPlot cells={cells} />
                </>
              )}
            </Disclosure>
          );
        })}
      </section>
    </>
  );
}

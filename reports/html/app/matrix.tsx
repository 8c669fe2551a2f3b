import { useState } from "preact/hooks";
import type { Report, SavedResult } from "../../../lab/model/report.js";
import { count, listed } from "../../../lab/model/words.js";
import { checksIn, LETTERS, lettersOf, matrixOf } from "../../matrix.js";
import { whereWords } from "../../words.js";
import type { AnchorOf } from "./anchors.js";
import { LongTable } from "./long-table.js";

export const toneOf = ({ verdict, findings }: SavedResult): string =>
  verdict === "violated" ? (findings.some(({ blame }) => blame === "bug") ? "bug" : "limit") : verdict;

export function outcomeWords({ verdict, findings }: SavedResult): string {
  if (verdict !== "violated") return verdict.replace("-", " ");
  return listed([...new Set(findings.map(({ check, blame }) => `${check} (${blame})`))]);
}

const TONE_WORDS: Record<string, string> = {
  bug: "✗ bug",
  limit: "△ limit",
  held: "✓ held",
  inconclusive: "? unsure",
  "not-applicable": "n/a",
};
const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Scenarios down and locks across. It is one stop for the Tab key, and the arrow keys move within it. */
export function Matrix({ report: { results, scenarios }, anchorOf }: { report: Report; anchorOf: AnchorOf }) {
  const { locks, rows } = matrixOf(results);
  const checks = checksIn(results);
  const [current, setCurrent] = useState("0 0");
  const stop = (row: number, column: number) => ({
    "data-place": `${row} ${column}`,
    tabIndex: current === `${row} ${column}` ? 0 : -1,
    onFocus: () => setCurrent(`${row} ${column}`),
    onKeyDown(event: KeyboardEvent): void {
      const move = MOVES[event.key];
      if (!move || event.altKey) return;
      event.preventDefault();
      document.querySelector<HTMLElement>(`[data-place="${row + move[0]} ${column + move[1]}"]`)?.focus();
    },
  });
  return (
    <section>
      <h2>Each lock under each fault</h2>
      <p class="quiet">
        Choose a cell for its story, or a scenario for its lesson.{" "}
        {checks.length > 0 && "The letters say what broke, with a capital for a bug:"}
        {checks.map((check) => (
          <span key={check} class="letter">
            {" "}
            <kbd>{LETTERS[check]}</kbd>&nbsp;{check}
          </span>
        ))}
      </p>
      <div class="card">
        <LongTable class="matrix" label="Each lock under each fault">
          <thead>
            <tr>
              <th scope="col">Scenario</th>
              {locks.map((lock, column) => (
                <th key={column} scope="col">
                  <span>{lock}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ scenario, cells, countsGrants }, row) => (
              <tr key={row}>
                <th scope="row">
                  <a href={`#${anchorOf(scenario)}`} {...stop(row, 0)}>
                    {scenario}
                  </a>
                  <span class="quiet">{scenarios?.find(({ name }) => name === scenario)?.title}</span>
                </th>
                {cells.map((cell, column) => {
                  const isUnexpected = cell.asExpected === false;
                  const words = `${whereWords(cell)}: ${outcomeWords(cell)}${isUnexpected ? ", not as expected" : ""}`;
                  return (
                    <td key={column}>
                      <a
                        class={`${toneOf(cell)}${isUnexpected ? " unexpected" : ""}`}
                        href={`#${anchorOf(cell)}`}
                        title={words}
                        aria-label={words}
                        {...stop(row, column + 1)}
                      >
                        {TONE_WORDS[toneOf(cell)]}
                        {isUnexpected && " !"}
                        <small>
                          {countsGrants && cell.verdict === "held"
                            ? count(cell.grants ?? 0, "grant")
                            : lettersOf(cell).join(" ")}
                        </small>
                      </a>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </LongTable>
      </div>
    </section>
  );
}

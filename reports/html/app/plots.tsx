import type { ComponentChildren } from "preact";
import type { SavedResult } from "../../../lab/model/report.js";
import { duration } from "../../../lab/model/words.js";
import { COST_COLUMNS, costCaption } from "../../cost.js";
import { marginsCaption, marginWords, needsWords } from "../../margins.js";

const percent = (share: number): string => `${100 * Math.min(1, share || 0)}%`;

/** A table whose cells are bars, so that each plot can also be read as numbers. */
const Plot = ({
  caption,
  note,
  headings,
  children,
}: {
  caption: string;
  note: string;
  headings: string[];
  children: ComponentChildren;
}) => (
  <figure class="plot card">
    <figcaption>
      <b>{caption}</b> <span class="quiet">{note}</span>
    </figcaption>
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  </figure>
);

/** One scenario's costs, a lock a row. */
export function CostPlot({ cells }: { cells: readonly SavedResult[] }) {
  const measured = cells.flatMap(({ lock, cost }) => (cost ? [{ lock, cost }] : []));
  const [first] = measured;
  if (!first) return null;
  const columns = COST_COLUMNS.map((column) => ({
    ...column,
    most: Math.max(...measured.flatMap(({ cost }) => column.values(cost))),
  })).filter(({ most }) => most > -Infinity);
  const note = measured.length > 1 ? "Each column has its own scale. The pale bar is p99." : "";
  return (
    <Plot caption={`${costCaption(first.cost)}.`} note={note} headings={["Lock", ...columns.map(({ title }) => title)]}>
      {measured.map(({ lock, cost }, row) => (
        <tr key={row}>
          <th scope="row">{lock}</th>
          {columns.map(({ title, text, values, most }) => (
            <td key={title}>
              {text(cost)}
              {measured.length > 1 && (
                <span class="track">
                  {values(cost).map((value, index) => (
                    <span
                      key={index}
                      class={index > 0 ? "fill pale" : "fill"}
                      style={{ width: percent(value / most) }}
                    />
                  ))}
                </span>
              )}
            </td>
          ))}
        </tr>
      ))}
    </Plot>
  );
}

/** For each kind of fault, the sizes that the lock stood and those that broke it. */
export function MarginsPlot({ result }: { result: SavedResult }) {
  const { margins = [], ttlMs } = result;
  if (margins.length === 0) return null;
  const most = Math.max(...margins.map(({ triedUpToMs }) => triedUpToMs));
  const note = `Bars run from 0 to ${duration(most)}: plain where the lock held, striped from where it broke. The tick is the TTL, ${duration(ttlMs)}.`;
  return (
    <Plot caption={`${marginsCaption(result)}.`} note={note} headings={["Fault", "Two inside", "Update lost"]}>
      {margins.map((margin) => (
        <tr key={margin.fault} class="margin">
          <th scope="row">{[margin.fault, needsWords(margin)].filter(Boolean).join(", with ")}</th>
          {[margin.overlapMs, margin.lostUpdateMs].map((ms, column) => (
            <td key={column}>
              {marginWords(ms, margin)}
              <span class="track">
                {ms !== null && <span class="fill broke" style={{ width: percent(margin.triedUpToMs / most) }} />}
                <span class="fill stood" style={{ width: percent((ms ?? margin.triedUpToMs) / most) }} />
                <span class="fill tick" style={{ width: percent(ttlMs / most) }} />
              </span>
            </td>
          ))}
        </tr>
      ))}
    </Plot>
  );
}

export function CoveragePlot({ result: { coverage } }: { result: SavedResult }) {
  const kinds = Object.entries(coverage?.faults ?? {}).sort(([, first], [, second]) => second.fired - first.fired);
  if (kinds.length === 0) return null;
  const most = Math.max(...kinds.map(([, { planned }]) => planned));
  return (
    <Plot
      caption="Faults tried."
      note="A fault whose trigger never came did not fire."
      headings={["Fault", "Fired, of those planned"]}
    >
      {kinds.map(([kind, { planned, fired }]) => (
        <tr key={kind}>
          <th scope="row">{kind}</th>
          <td>
            {fired} of {planned}
            <span class="track">
              <span class="fill pale" style={{ width: percent(planned / most) }} />
              <span class="fill" style={{ width: percent(fired / most) }} />
            </span>
          </td>
        </tr>
      ))}
    </Plot>
  );
}

import type { Lesson, PlayedLesson, Run } from "../../protocol.js";

function harmOf({ findings, damage, verdict }: Run): [tone: string, words: string] {
  if (damage) return ["bug", "✗ oversold"];
  if (findings[0]) return ["limit", `△ ${findings[0].check} only`];
  return [verdict, verdict === "held" ? "✓ held" : "? inconclusive"];
}

interface Props {
  lesson: Lesson;
  played: PlayedLesson;
  chosen: string;
  onOpen(run: string): void;
}

/** A lesson's runs as a table: a row for each label, and a column for each scenario. */
export function Comparison({ lesson, played, chosen, onOpen }: Props) {
  const cells = lesson.runs.flatMap(({ id, label }) => {
    const run = played.runs[id];
    return run ? [{ id, label, run }] : [];
  });
  return (
    <table class="comparison">
      <thead>
        <tr>
          <th>design</th>
          {[...new Set(cells.map(({ run }) => run.scenario))].map((scenario) => (
            <th key={scenario}>{scenario}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...new Set(cells.map(({ label }) => label))].map((label) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {cells
              .filter((cell) => cell.label === label)
              .map(({ id, run }) => {
                const [tone, words] = harmOf(run);
                return (
                  <td key={id}>
                    <button type="button" class={tone} aria-pressed={id === chosen} onClick={() => onOpen(id)}>
                      {words}
                    </button>
                  </td>
                );
              })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

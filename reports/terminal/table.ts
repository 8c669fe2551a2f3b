import Table from "cli-table3";

const EDGES = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_BORDERS = Object.fromEntries(
  [...EDGES, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((name) => [name, ""]),
);

/** Columns two spaces apart. A cell may have several lines. */
export function table(rows: string[][]): string {
  const columns = new Table({
    chars: { ...NO_BORDERS, middle: "  " },
    style: { "padding-left": 0, "padding-right": 0, border: [] },
  });
  columns.push(...rows);
  return columns.toString().replace(/ +$/gm, "");
}

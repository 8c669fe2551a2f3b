import type { SavedResult } from "../../lab/model/report.js";
import { adviceWords, marginsCaption, marginsTable } from "../margins.js";
import { lines, paragraph } from "./style.js";
import { table } from "./table.js";

export function marginsBlock(result: SavedResult): string {
  const rows = marginsTable(result);
  const measured = rows.length > 1 ? [paragraph(`${marginsCaption(result)}:`), table(rows).replace(/^/gm, "  ")] : [];
  return [...measured, lines(adviceWords(result))].join("\n\n");
}

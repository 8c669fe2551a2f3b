import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Report, Result } from "../../lab/model/report.js";
import { packagePath } from "../../lab/system/paths.js";
import { SIGNATURE } from "../files.js";
import { headline } from "../headline.js";
import { plain } from "../text.js";
import { timelineOf } from "../timeline/build.js";
import type { PageAssets, PageData } from "./data.js";

/** Of JSON, before it is compressed. The whole reference suite takes about a seventh of this. */
const MAX_TIMELINES_LENGTH = 8_000_000;

/** Findings of one trial share a timeline. Those that fail the run come first, in case not all fit. */
function packedTimelines({ results }: Report, sources: readonly Result[]): string {
  const pairs = results.map((saved, index) => ({ saved, source: sources[index] }));
  pairs.sort((first, second) => Number(second.saved.exitCode === 1) - Number(first.saved.exitCode === 1));
  const entries = new Map<string, string>();
  let lengthLeft = MAX_TIMELINES_LENGTH;
  for (const { saved, source } of pairs) {
    for (const [index, { history: path }] of saved.findings.entries()) {
      const history = source?.findings[index]?.history;
      if (!history || entries.has(path) || lengthLeft < 0) continue;
      const focus = saved.findings.filter((finding) => finding.history === path).map(({ time }) => time);
      const entry = `${JSON.stringify(path)}:${JSON.stringify(timelineOf(history, source.subject.declaration, focus))}`;
      entries.set(path, entry);
      lengthLeft -= entry.length;
    }
  }
  for (const { saved, source } of pairs) {
    if (!saved.keptHistory || !source?.keptHistory || lengthLeft < 0) continue;
    const timeline = timelineOf(source.keptHistory, source.subject.declaration);
    const entry = `${JSON.stringify(saved.keptHistory)}:${JSON.stringify(timeline)}`;
    entries.set(saved.keptHistory, entry);
    lengthLeft -= entry.length;
  }
  return gzipSync(`{${[...entries.values()].join()}}`, { level: 4 }).toString("base64");
}

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

const asText = (text: string): string => plain(text).replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

/** One file that needs nothing else, and may run nothing but its own script. `sources` hold the histories. */
export function htmlReport(report: Report, sources: readonly Result[]): string {
  const { script, style }: PageAssets = JSON.parse(readFileSync(packagePath("dist/reports/html/bundle.json"), "utf8"));
  const data: PageData = { report, timelines: packedTimelines(report, sources) };
  const verdict = asText(headline(report));
  return `<!doctype html>
${SIGNATURE}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>locklab: ${verdict}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript><main><h1>${verdict}</h1><p>The rest needs JavaScript. The Markdown report beside this file does not.</p></main></noscript>
<div id="app"></div>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
}

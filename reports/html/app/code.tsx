import type { Finding } from "../../../lab/model/finding.js";
import { type LineRange, type SourceLine, sourceWords } from "../../../lab/model/source.js";
import { frameLines, placeWords, UNREACHED, unreachedByFile } from "../../code.js";

/** With a `short` name, the whole path is its title. */
export const CallSite = ({ source, short }: { source: SourceLine; short?: string | undefined }) => (
  <code class="site" title={short && sourceWords(source)}>
    {short ?? sourceWords(source)}
  </code>
);

/** The line to look at first, among its neighbours. */
export const CodeFrame = ({ finding }: { finding: Finding }) =>
  finding.source && (
    <figure class="code">
      <figcaption>{placeWords(finding)}</figcaption>
      {frameLines(finding).map((line, index) => (
        <code key={index} class={line.startsWith(">") ? "here" : undefined}>
          {line}
        </code>
      ))}
    </figure>
  );

/** Where a pass is worth least. */
export const Unreached = ({ ranges }: { ranges: readonly LineRange[] }) =>
  ranges.length > 0 && (
    <figure class="unreached plot card">
      <figcaption>
        <b>{UNREACHED}.</b>
      </figcaption>
      <ul>
        {unreachedByFile(ranges).map(({ file, ranges }) => (
          <li key={file}>
            <code>{file}</code>: {ranges.join(", ")}
          </li>
        ))}
      </ul>
    </figure>
  );

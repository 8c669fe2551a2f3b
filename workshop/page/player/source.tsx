import jsTokens from "js-tokens";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

const KEYWORDS = /^(async|await|catch|const|else|export|finally|for|function|if|import|let|new|return|try|while)$/;

function colouredLines(source: string) {
  const lines: { text: string; kind: string | undefined }[][] = [[]];
  for (const { type, value } of jsTokens(source.trimEnd())) {
    const kind = KEYWORDS.test(value) ? "keyword" : /Comment|String|Template/.exec(type)?.[0].toLowerCase();
    for (const [index, text] of value.split(/\r?\n/).entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push({ text, kind });
    }
  }
  return lines.map((tokens) => {
    const indent = /^ */.exec(tokens.map(({ text }) => text).join(""))?.[0].length ?? 0;
    const spans = tokens.map(({ text, kind }, index) => (
      <span key={index} class={kind}>
        {text}
      </span>
    ));
    return { indent, spans };
  });
}

interface Props {
  name: string;
  source: string;
  /** Which clients are at which lines. */
  visitors?: { client: string; lines: number[] }[];
  /** The line to keep in view. */
  focus?: number | undefined;
  /** The command just sent. */
  caption?: string | undefined;
}

export function Source({ name, source, visitors = [], focus, caption }: Props) {
  const lines = useMemo(() => colouredLines(source), [source]);
  const list = useRef<HTMLOListElement>(null);
  const inView = focus ?? source.split("\n").findIndex((line) => line.includes("withLock")) + 4;
  useLayoutEffect(() => {
    const line = list.current?.children[inView] ?? list.current?.lastElementChild;
    if (line instanceof HTMLElement) list.current?.scrollTo({ top: line.offsetTop - list.current.clientHeight / 2.4 });
  }, [inView, source]);
  return (
    <section class="source" aria-label="The lock's source">
      <header>
        <b>{name}</b> <code class="quiet">{caption}</code>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <ol ref={list} tabIndex={0}>
        {lines.map(({ indent, spans }, index) => {
          const here = visitors.filter((visitor) => visitor.lines.includes(index)).map(({ client }) => client);
          return (
            <li
              key={index}
              aria-current={index === focus ? "step" : undefined}
              class={here.length > 0 ? "visited" : undefined}
            >
              <span class="gutter">
                {here.length > 0 ? `${here.map((client) => client.replace("probe-", "p")).join("")}▸` : index + 1}
              </span>
              <code style={{ paddingLeft: `${indent / 2 + 2}ch` }}>{spans}</code>
            </li>
          );
        })}
      </ol>
    </section>
  );
}

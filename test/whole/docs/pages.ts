import { readdirSync, readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

export const EXERCISES_PAGE = "workshop/exercises/README.md";
export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  EXERCISES_PAGE,
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export interface Block {
  language: string;
  /** What follows the language on the fence, which a reader does not see. */
  note: string;
  text: string;
  /** The line of its opening fence, from 0. */
  line: number;
}

export function readPage(path: string) {
  const source = readFileSync(path, "utf8");
  const tokens = new MarkdownIt().parse(source, {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  return {
    source,
    blocks: tokens
      .filter(({ type }) => type === "fence" || type === "code_block")
      .map(({ info, content, map }): Block => {
        const [language = "", ...note] = info.split(/ (.*)/);
        return { language, note: note.join(""), text: content, line: map?.[0] ?? 0 };
      }),
    code: inline.filter(({ type }) => type === "code_inline").map(({ content }) => content),
    links: inline.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []).map(String),
    // As GitHub makes them.
    anchors: tokens
      .filter((_, index) => tokens[index - 1]?.type === "heading_open")
      .map(({ content }) =>
        content
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      ),
  };
}

/** The commands of a shell block. One that should fail says so in its comment, as `# exits 1`. */
export const commandsOf = ({ text }: Block) =>
  text
    .trim()
    .split("\n")
    .map((line) => ({ command: line.replace(/ +#.*/, ""), exitCode: Number(/#.*exits (\d)/.exec(line)?.[1] ?? 0) }));

/** The pages that need real servers, and which service they need beside Redis. */
export const ON_REAL_SERVERS = {
  "docs/engines.md": undefined,
  "docs/services.md": "postgres",
  "docs/catalogue.md": "etcd",
  "docs/which-lock.md": "consul",
};

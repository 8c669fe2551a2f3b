import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { project } from "../../support/project.js";
import { ON_REAL_SERVERS, PAGES } from "./pages.js";
import { expectPageToHold, followPage } from "./reader.js";

it.each(PAGES.filter((page) => !(page in ON_REAL_SERVERS)))("%s works as it says", expectPageToHold);

describe("a page", () => {
  const block = (fence: string, text: string) => `\`\`\`${fence}\n${text}\n\`\`\`\n`;
  const follow = (...blocks: string[]) => followPage(join(project({ "page.md": blocks.join("") }), "page.md"));

  it.each([
    ["a block with no language", block("", "locklab list"), "Nothing runs"],
    ["an indented block", "    locklab list\n", "Nothing runs"],
    ["code with no file name", block("ts", "export {};"), "Nothing runs"],
    ["a session that no test replays", block("console", "$ docker compose exec master true"), "Nothing runs"],
    ["a file that no command names", block("jsonl log.jsonl", "{}"), "No command runs"],
    ["output of no command", block("text", "held"), "no command that ran"],
    ["a command that fails", block("sh", "false"), "expected 1 to be +0"],
    ["an excerpt that is not printed", block("sh", "echo a") + block('text from "b"', "b"), "There is no text"],
  ])("fails with %s", (_, page, message) => expect(follow(page)).rejects.toThrow(message));

  it("gets the output that is printed now", async () => {
    const page = (shown: string) => [block("sh", "seq 5"), block('text from "2" to "4"', shown)];
    expect(await follow(...page("old"))).toBe(page("2\n3\n4").join(""));
  });
});

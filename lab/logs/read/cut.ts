import type { Format } from "../options.js";
import { newlinesIn, type Text } from "./text.js";

const LONGEST_ROW = 4096;

/** A row that is neither a part of an array or of a longer object, nor from a runtime that splits long lines. */
function endsInWholeRow(block: string): boolean {
  const line = block.slice(block.lastIndexOf("\n", block.length - 2) + 1);
  return /^(?![\s"]).*\{".*\}\n$|^[^{]*\w=.*\n$/.test(line.slice(0, LONGEST_ROW)) && !/std(out|err)|\| +"/.test(line);
}

/** Parts a text between two rows, after so many blocks. Each thread that reads the file finds the same place. */
export class Cut {
  /** Above the cut, once `before` has been read. */
  lines = 0;
  /** A quoted cell may span lines, and only parsing tells where it ends. So after a quote there is no cut. */
  isGivenUp = false;
  private readonly blocks: AsyncIterator<string>;

  constructor(
    private readonly text: Text,
    private readonly format: Format,
    private readonly blocksBefore: number,
  ) {
    this.blocks = text.blocks[Symbol.asyncIterator]();
  }

  async *before(): AsyncGenerator<string> {
    for (let taken = 0; taken < this.blocksBefore || this.isGivenUp; taken++) {
      const { done, value } = await this.blocks.next();
      if (done) return;
      this.isGivenUp ||= this.format === "csv" && value.includes('"');
      this.isGivenUp ||= this.format === "jsonl" && taken === this.blocksBefore - 1 && !endsInWholeRow(value);
      this.lines += newlinesIn(value);
      yield value;
    }
  }

  after(): Text {
    return { ...this.text, linesBefore: this.lines, blocks: { [Symbol.asyncIterator]: () => this.blocks } };
  }
}

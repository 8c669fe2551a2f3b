import type { Format } from "../options.js";
import { newlinesIn, type Text } from "./text.js";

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
      this.lines += newlinesIn(value);
      yield value;
    }
  }

  after(): Text {
    return { ...this.text, linesBefore: this.lines, blocks: { [Symbol.asyncIterator]: () => this.blocks } };
  }
}

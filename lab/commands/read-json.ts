import { readFileSync } from "node:fs";
import type { z } from "zod";
import { messageOf, UsageError } from "../model/errors.js";
import { parseJsonOrExplain } from "../model/schemas/parse.js";
import { decodeText } from "../system/decode.js";

/** Ways to read saved files, whose errors end with `wayOut`. */
export function savedFileReaders(wayOut: string) {
  function orExplain<Value>(path: string, read: () => Value): Value {
    try {
      return read();
    } catch (error) {
      throw new UsageError(`${path} cannot be read: ${messageOf(error)}. ${wayOut}`);
    }
  }

  function readJson<Value>(schema: z.ZodType<Value>, path: string, noun: string): Value {
    const text = orExplain(path, () => decodeText(readFileSync(path)));
    return parseJsonOrExplain(schema, text, path, noun, wayOut);
  }

  return { orExplain, readJson };
}

import { z } from "zod";
import { messageOf, UsageError } from "../errors.js";
import { shortened } from "../words.js";

/** It may quote the input, which can be of any length. */
const MAX_PROBLEM_LENGTH = 500;

/** A list that is counted before its items are looked at, since millions of wrong ones would each be written up. */
export const listOf = <Item>(item: z.ZodType<Item>, what: string, most: number, least = 0): z.ZodType<Item[]> =>
  z
    .array(z.unknown())
    .min(least)
    .max(most, {
      error: ({ input }) =>
        `there are ${(input as unknown[]).length.toLocaleString("en-US")} ${what}, and the limit is ${most.toLocaleString("en-US")}`,
    })
    .pipe(z.array(item));

/** The value, or one line that names the first field that is wrong. */
export function parseOrExplain<Value>(schema: z.ZodType<Value>, input: unknown, what: string, wayOut: string): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = issue?.path.length ? `${issue.path.join(".")}: ` : "";
  throw new UsageError(`${what}: ${shortened(field + issue?.message, MAX_PROBLEM_LENGTH)}. ${wayOut}`);
}

/** The same, from the text of a JSON file that should hold a `noun`. */
export function parseJsonOrExplain<Value>(
  schema: z.ZodType<Value>,
  text: string,
  path: string,
  noun: string,
  wayOut: string,
): Value {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} is not valid JSON: ${messageOf(error)}. ${wayOut}`);
  }
  return parseOrExplain(schema, json, `${path} is not a valid ${noun}`, wayOut);
}

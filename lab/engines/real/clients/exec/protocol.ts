// The lines that the lab and a program exchange. docs/exec.md is their manual.

import { z } from "zod";
import { UsageError } from "../../../../model/errors.js";
import type { Declaration, LockContext, Server } from "../../../../model/lock.js";
import { plain } from "../../../../model/plain.js";
import { declarationSchema } from "../../../../model/schemas/lock.js";
import { withoutPasswords } from "../../../../model/secrets.js";
import { shortened } from "../../../../model/words.js";
import type { Mask } from "../../../../system/mask.js";

/** Left out for a standalone server. */
type Topology = Pick<LockContext, "deployment" | "masterName">;

export type ClientOrder =
  | ({
      type: "connect";
      servers: Server[];
      env: Record<string, string>;
      ttlMs: number;
      waitMs: number;
    } & Partial<Topology>)
  | { type: "acquire"; call: number; thread: number; key: string; alsoKeys: string[] }
  | { type: "release"; call: number; thread: number; key: string; alsoKeys: string[]; threw: boolean }
  | { type: "cancel"; call: number }
  | { type: "close" };

export type Order = (ClientOrder & { client?: number }) | { type: "ping" };

/** A program's first line. */
export interface Greeting {
  declaration: Declaration;
  /** Whether clients of several trials may live in one process. */
  manyClients: boolean;
}

const call = z.int().min(0);
const client = z.int().min(0).nullish();
const error = z.string().nullish();
const TOKEN = "expected a whole number, or a string of digits";

/** Strict, since a misspelt `signs` or `token` would change verdicts without a word. */
const lineSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("connected"), client, error }),
  z.strictObject({
    type: z.literal("acquired"),
    call,
    token: z
      .string(TOKEN)
      .regex(/^-?\d+$/, TOKEN)
      .nullish(),
    sequencer: z.strictObject({ key: z.string(), value: z.string() }).nullish(),
    signs: z.boolean().nullish(),
  }),
  z.strictObject({ type: z.literal("lost"), call }),
  z.strictObject({ type: z.literal("done"), call, error }),
  z.strictObject({ type: z.literal("pong"), invalid: z.array(call).nullish(), clock: z.number().nullish() }),
  z.strictObject({ type: z.literal("closed"), client }),
]);

export type Line = z.infer<typeof lineSchema>;
export type LineOf<Type extends Line["type"]> = Extract<Line, { type: Type }>;

/** A fault of the user's program. */
export class ProgramError extends UsageError {}

/** Why a line is not what the protocol wants. It finishes the sentence "It printed …, ". */
export class BadLine extends Error {}

const QUOTED_LENGTH = 300;

/** Masked before it is cut, or half a password would stay. */
export const quoted = (text: string, mask: Mask): string =>
  `\`${plain(shortened(withoutPasswords(mask(text)), QUOTED_LENGTH))}\``;

function read<Value>(schema: z.ZodType<Value>, text: string, noun: string, mask: Mask): Value {
  let json: unknown;
  try {
    // As a double, a token beyond 2^53 would lose its last digits.
    json = JSON.parse(text.replace(/("token"\s*:\s*)(-?(?:0|[1-9]\d*))(?=\s*[,}])/, '$1"$2"'));
  } catch {
    throw new BadLine("which is not JSON. Keep standard output for the protocol, and log to standard error");
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const field = issue?.path.length ? `${issue.path.join(".")}: ` : "";
  throw new BadLine(`which is not ${noun}: ${quoted(`${field}${issue?.message}`, mask).slice(1, -1)}`);
}

export function readGreeting(text: string, mask: Mask): Greeting {
  const noun = "a lock's declaration";
  const { manyClients, ...fields } = read(z.looseObject({ manyClients: z.boolean().default(false) }), text, noun, mask);
  return { declaration: read(declarationSchema, JSON.stringify(fields), noun, mask), manyClients };
}

export const readLine = (text: string, mask: Mask): Line => read(lineSchema, text, "a line of the protocol", mask);

import { z } from "zod";
import { CODE_EVENT_KINDS, type Trace } from "../source.js";

const line = z.int().min(1);

export const sourceSchema = z.object({ file: z.string(), line });
export const lineRangeSchema = z.object({ file: z.string(), from: line, to: line });
export const codeFrameSchema = z.object({
  from: line,
  lines: z.array(z.string()),
  calledFrom: sourceSchema.optional(),
});

export const traceSchema: z.ZodType<Trace> = z.object({
  sites: z.array(codeFrameSchema.extend({ source: sourceSchema, focus: sourceSchema })),
  events: z.array(
    z.object({
      kind: z.enum(CODE_EVENT_KINDS),
      time: z.number(),
      until: z.number().optional(),
      client: z.string(),
      call: z.int().optional(),
      args: z.array(z.string()).optional(),
      site: z.int().min(0),
    }),
  ),
});

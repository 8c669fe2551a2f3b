import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, UsageError } from "../model/errors.js";

const PROBE_BYTES = 65_536;

/** Servers that cannot write their files fail in ways that do not name the cause. */
export function refuseUnusableTmpdir(): void {
  const probe = join(tmpdir(), `locklab-${randomUUID()}`);
  try {
    try {
      writeFileSync(probe, Buffer.alloc(PROBE_BYTES), { flag: "wx" });
    } finally {
      rmSync(probe, { force: true });
    }
  } catch (error) {
    throw new UsageError(
      `The real engine cannot write its files in ${tmpdir()}: ${messageOf(error)}. Free some space there, or set TMPDIR to another folder.`,
    );
  }
}

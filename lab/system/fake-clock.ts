import { renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Child, Processes } from "./processes.js";

/** Names the clock's file to a client process that has no libfaketime, and so shifts its own `Date`. */
export const CLOCK_FILE_VARIABLE = "LOCKLAB_CLOCK_FILE";

/** The wall clock of a process that is started with `env`, which reads its offset from a file at every look. */
export class FakeClock {
  readonly env: Record<string, string>;
  private readonly file: string;
  private offsetMs = 0;

  constructor(libfaketime: string | undefined, folder: string) {
    this.file = join(folder, "clock");
    this.env = libfaketime === undefined ? { [CLOCK_FILE_VARIABLE]: this.file } : preloading(libfaketime, this.file);
    this.jump(0);
  }

  jump(byMs: number): void {
    this.offsetMs += byMs;
    // Renamed into place, so that the process never reads half a file.
    writeFileSync(`${this.file}.next`, `${this.offsetMs < 0 ? "" : "+"}${(this.offsetMs / 1000).toFixed(6)}\n`);
    renameSync(`${this.file}.next`, this.file);
  }
}

/** Starts a client's process with a clock of its own, whose file goes when the process does. */
export function withFakeClock<Started extends { child: Child }>(
  processes: Processes,
  libfaketime: string | undefined,
  start: (clock: FakeClock) => Started,
): Started {
  const folder = processes.makeFolder();
  const started = start(new FakeClock(libfaketime, folder));
  void started.child.ended.then(() => rm(folder, { recursive: true, force: true }));
  return started;
}

function preloading(libfaketime: string, file: string): Record<string, string> {
  return {
    // Without libc after it, libfaketime deadlocks with the jemalloc in redis-server.
    LD_PRELOAD: `${libfaketime}:libc.so.6`,
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  };
}

import type { ReplicationBatch, ServerHost } from "./contract.js";
import { type Database, type KeyRef, KeyRefs } from "./database.js";
import { copyEntry } from "./entry.js";
import type { FunctionLibrary } from "./lua/function-library.js";

/** A master's side of replication. The offset counts atomic steps that wrote, not bytes. */
export class Replication {
  offset = 0;
  acknowledged = 0;
  /** Unlike scripts, functions are data: they are saved and replicated. */
  libraries: readonly FunctionLibrary[] = [];
  private wrote = false;
  private isOwn = false;
  private readonly unsent = new KeyRefs();

  constructor(private readonly host: ServerHost) {}

  /** It is not the running command's own if a real server would have done it earlier, by itself. */
  written(database: Database, key: string, isOwn = true): void {
    this.wrote = true;
    this.isOwn ||= isOwn;
    if (this.host.replicate !== undefined) this.unsent.add(database, key);
  }

  /** For a command that goes to the replica though it changes no key. */
  propagate(): void {
    this.wrote = true;
    this.isOwn = true;
  }

  /** Ends an atomic step, and says whether its command sent anything to the replica. */
  commit(): boolean {
    if (!this.wrote) return false;
    const { isOwn } = this;
    this.wrote = false;
    this.isOwn = false;
    this.offset++;
    this.host.replicate?.(this.batchOf(this.unsent.take(), false));
    return isOwn;
  }

  replicasAt(offset: number): number {
    return this.host.replicate !== undefined && this.acknowledged >= offset ? 1 : 0;
  }

  batchOf(refs: readonly KeyRef[], full: boolean): ReplicationBatch {
    const keys = refs.map(({ database, key }) => {
      const entry = database.entries.get(key);
      return { database: database.index, key, entry: entry === undefined ? null : copyEntry(entry) };
    });
    return { offset: this.offset, full, keys, libraries: this.libraries };
  }
}

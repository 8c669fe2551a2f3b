export interface Resource {
  /** May be called twice. */
  dispose(): Promise<void>;
}

/** What one trial has started, also in the background, so that all of it ends with the trial. */
export class Scope {
  private readonly resources: Promise<Resource>[] = [];
  private closed = false;

  async own<Owned extends Resource>(start: () => Promise<Owned>): Promise<Owned> {
    if (this.closed) throw new Error("The trial is over.");
    const resource = start();
    this.resources.push(resource);
    return resource;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.resources.map(async (resource) => (await resource).dispose()));
  }
}

/**
 * Spares an observer its second request, for a server on which a session and its entries go in one step. There an entry
 * shows that its session lives, so the server is asked only about one that is new, or that has let go of its entries.
 */
export class LivingSessions<Terms> {
  private listed: Map<string, Terms> | undefined;
  private readonly haveHeld = new Set<string>();

  /** `list` is given its last answer. */
  constructor(private readonly list: (last: Map<string, Terms>) => Promise<Map<string, Terms>>) {}

  /** `holders` are the sessions of the entries that were just read. It gives at least those that have or had one. */
  async given(holders: (string | undefined)[]): Promise<Map<string, Terms>> {
    const holding = new Set(holders.flatMap((session) => session ?? []));
    if (!this.listed) {
      this.listed = await this.list(new Map());
      // An earlier observer may have seen any of these with an entry.
      for (const session of this.listed.keys()) this.haveHeld.add(session);
    }
    const { listed } = this;
    for (const session of holding) this.haveHeld.add(session);
    const isInDoubt = (session: string): boolean => holding.has(session) !== listed.has(session);
    if ([...this.haveHeld].some(isInDoubt)) this.listed = await this.list(listed);
    return this.listed;
  }
}

import { range } from "../../model/numbers.js";
import { clientName } from "../../model/plan.js";
import { ServerEndpoint } from "../contract/endpoint.js";

const LETTERS = range(26).map(clientName);

/** One client's way to its member. */
class PinnedEndpoint extends ServerEndpoint {
  private client: string | undefined;

  constructor(private readonly pinning: Pinning) {
    const { server, state, tracker, turn } = pinning.memberOf(undefined);
    super(server, tracker, turn);
    this.state = state;
  }

  override meet(client: string): void {
    this.client = client;
    ({ server: this.server, state: this.state } = this.pinning.memberOf(client));
  }

  follow(): void {
    const { server, state } = this.pinning.memberOf(this.client);
    if (state === "stopped" || server !== this.server) for (const connection of this.connections) connection.close();
    [this.server, this.state] = [server, state];
  }
}

/**
 * Gives each client one address, which leads to one member. Left to itself a client picks a member at random, and a
 * plan could not say who is on which side of a partition.
 */
export class Pinning {
  readonly endpoints: PinnedEndpoint[] = [];
  private readonly places = new Map<string, number>();

  /** `members` has the followers first, so A and B get those, and C the leader. */
  constructor(
    private readonly members: ServerEndpoint[],
    private readonly living: () => ServerEndpoint[],
  ) {}

  open(): ServerEndpoint {
    const endpoint = new PinnedEndpoint(this);
    this.endpoints.push(endpoint);
    return endpoint;
  }

  /** The clients of a member that is gone for good get another. */
  memberOf(client: string | undefined): ServerEndpoint {
    const place = client === undefined ? 0 : this.placeOf(client);
    const inTurn = [...this.members.slice(place), ...this.members];
    return inTurn.find((member) => this.living().includes(member)) as ServerEndpoint;
  }

  /** To be called when the members' states have changed. */
  follow(): void {
    for (const endpoint of this.endpoints) endpoint.follow();
  }

  /** A client that has no letter for a name gets the member with the fewest. */
  private placeOf(client: string): number {
    const loads = this.members.map((_, place) => [...this.places.values()].filter((one) => one === place).length);
    const letter = LETTERS.indexOf(client);
    const place = this.places.get(client) ?? (letter < 0 ? loads.indexOf(Math.min(...loads)) : letter % loads.length);
    this.places.set(client, place);
    return place;
  }
}

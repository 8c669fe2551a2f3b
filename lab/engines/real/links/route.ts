import type { Effect } from "../../../model/effects.js";
import type { Server } from "../../../model/lock.js";
import type { ServiceNode } from "../../../services/contract/node.js";
import { ProxiedLink } from "./link.js";
import type { LinkContext } from "./link-context.js";
import type { TapRoute } from "./tap-queue.js";

type RouteEffect = Extract<Effect, { client: string; node: number }>;

/** One client's links to all the servers of one node, which a plan sees as a single link. */
export class ClientRoute implements TapRoute {
  links: ProxiedLink[] = [];
  failsNext = false;

  private constructor(
    readonly client: string,
    readonly index: number,
    private readonly node: ServiceNode,
  ) {}

  static async open(trial: LinkContext, client: string, index: number, node: ServiceNode): Promise<ClientRoute> {
    const route = new ClientRoute(client, index, node);
    route.links = await Promise.all(
      node.endpointsForClient().map((endpoint) => ProxiedLink.open(trial, route, endpoint)),
    );
    return route;
  }

  /** What the lock is given. */
  get entry(): Server[] {
    return this.links.filter((link) => this.node.entry.includes(link.endpoint)).map((link) => link.address);
  }

  linkTo(peerPort: number) {
    const place = this.links.findIndex(({ endpoint }) => endpoint.isKnownBy(peerPort));
    const link = this.links[place];
    return link && { port: link.address.port, place };
  }

  async apply(effect: RouteEffect): Promise<void> {
    if (effect.type === "fail-next") this.failsNext = true;
    else await Promise.all(this.links.map((link) => link.apply(effect)));
  }
}

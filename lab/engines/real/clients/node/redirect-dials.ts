import net from "node:net";
import { dialOf, serverIndexOf } from "../../../../sandbox/dial-guard.js";
import type { LinkAddresses } from "../../links/link.js";

/**
 * Sentinels and a Cluster tell every client the same addresses. From now on a dial of one goes to this client's own
 * link. Call it before `guardDials`, whose check then comes first and sees what the lock dialled.
 */
export function redirectDials(links: () => readonly LinkAddresses[]): void {
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (this: net.Socket, ...args: unknown[]) {
    const dial = dialOf(args);
    const link = links().find(({ dialled }) => serverIndexOf(dial, [dialled]) === 0);
    if (!link || link.own.port === link.dialled.port) return Reflect.apply(connect, this, args);
    const onConnect = args.flat().filter((arg) => typeof arg === "function");
    return Reflect.apply(connect, this, [{ ...dial, ...link.own }, ...onConnect]);
  };
}

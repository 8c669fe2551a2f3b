import { LivingSessions } from "../sessions/living-sessions.js";
import type { Observer } from "../sessions/observer.js";
import { Gateway } from "./gateway.js";

interface Status {
  header: { member_id: string };
  leader?: string;
}

export function observeEtcd(ports: number[]): Observer {
  const members = ports.map((port) => new Gateway(port));
  const [member] = members;
  if (!member) throw new Error("etcd has no member left.");

  /** A member that has answered a linearizable read has every lease that was granted before it. */
  const livingLeases = new LivingSessions<number>(async (last) => {
    const { leases = [] } = await member.post<{ leases?: { ID: string }[] }>("lease/leases");
    const living = new Map<string, number>();
    for (const { ID } of leases) {
      const ms = last.get(ID) ?? (await grantedMs(ID));
      if (ms > 0) living.set(ID, ms);
    }
    return living;
  });

  /** 0 for a lease that has gone meanwhile. */
  const grantedMs = async (ID: string): Promise<number> =>
    1000 * Number((await member.post<{ grantedTTL?: string }>("lease/timetolive", { ID })).grantedTTL ?? 0);

  return {
    async look() {
      const { pairs, term } = await member.range();
      const entries = pairs.map(({ key, value, lease }) => ({ key, value, session: lease }));
      return { entries, sessions: await livingLeases.given(pairs.map(({ lease }) => lease)), term };
    },
    async delete(entries) {
      for (const { key } of entries) await member.post("kv/deleterange", { key: btoa(key) });
    },
    async endSession(ID) {
      // It may have run out just now.
      if ((await grantedMs(ID)) > 0) await member.post("lease/revoke", { ID });
    },
    async leader() {
      const statuses = await Promise.all(members.map((each) => each.post<Status>("maintenance/status")));
      const place = statuses.findIndex(({ header, leader }) => leader === header.member_id);
      if (place < 0) throw new Error("etcd has no leader.");
      return place;
    },
    close() {
      for (const each of members) each.close();
    },
  };
}

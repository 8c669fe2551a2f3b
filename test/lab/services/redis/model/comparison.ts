import { expect } from "vitest";
import { BLOCKED, NO_REPLY } from "../../../../../lab/services/redis/model/contract.js";
import type { ClientSession } from "../../../../../lab/services/redis/model/session.js";
import { describeReply, encodeReply, isPush, itemsOf, type Reply } from "../../../../../lab/services/redis/resp.js";
import { Model, START } from "./model.js";
import { type Connection, FIRST_FOREIGN_SLOT, type Oracle } from "./oracle.js";
import { CLIENTS, FIELDS, type Step } from "./steps.js";

/** Does what a real server's expiry cycle would have done by now. */
const REAP = `
  for db = 0, 1 do
    if redis.pcall('SELECT', db).err then break end
    for _, key in ipairs(redis.call('SCAN', 0, 'COUNT', 1000)[2]) do
      if redis.pcall('TYPE', key).ok == 'hash' then
        for _, field in ipairs(ARGV) do redis.call('HEXISTS', key, field) end
      end
    end
  end`;
const DUMP = `
  local readers = {string = {'GET'}, hash = {'HGETALL'}, set = {'SMEMBERS'}, list = {'LRANGE', 0, -1},
    zset = {'ZRANGE', 0, -1, 'WITHSCORES'}, stream = {'XRANGE', '-', '+'}}
  local dump = {}
  for db = 0, 1 do
    if redis.pcall('SELECT', db).err then break end
    local keys = redis.call('KEYS', '*')
    table.sort(keys)
    for _, key in ipairs(keys) do
      local reader = readers[redis.call('TYPE', key).ok]
      local value = redis.call(reader[1], key, unpack(reader, 2))
      if reader[1] == 'SMEMBERS' then table.sort(value) end
      if reader[1] == 'HGETALL' then
        value = {redis.call('HMGET', key, unpack(ARGV)), redis.call('HPEXPIRETIME', key, 'FIELDS', #ARGV, unpack(ARGV))}
      end
      dump[#dump + 1] = {db, key, redis.call('PEXPIRETIME', key), value}
    end
  end
  return dump`;

/** Sorts, in place, the collections to which Redis gives no order, and levels the connection's id and the modules. */
function level(args: string[], model: Reply, real: Reply): boolean {
  const [ours, theirs] = [itemsOf(model), itemsOf(real)];
  if (args[0] === "HELLO" && ours[6] === "id") {
    for (const at of [7, 13]) ours[at] = theirs[at] ?? null;
    return true;
  }
  if (args[0] === "FUNCTION") {
    const byText = (a: Reply, b: Reply) => JSON.stringify(itemsOf(a)[1]).localeCompare(JSON.stringify(itemsOf(b)[1]));
    for (const libraries of [ours, theirs]) {
      for (const library of libraries.sort(byText)) itemsOf(itemsOf(library)[5] ?? null).sort(byText);
    }
    return true;
  }
  if (args[0] === "SCAN") return level(["KEYS"], ours[1] ?? null, theirs[1] ?? null);
  if (args[0] === "KEYS" || (typeof model === "object" && model !== null && "kind" in model && model.kind === "set")) {
    ours.sort();
    theirs.sort();
    return true;
  }
  return ours.map((item, index) => level([], item, theirs[index] ?? null)).includes(true);
}

/** One client, connected to both servers. */
class Twin {
  readonly session: ClientSession;
  /** What the model has sent, and the real server should send too. */
  readonly due: Reply[] = [];
  blocked = false;

  constructor(
    model: Model,
    readonly real: Connection,
  ) {
    const unblocked = (reply: Reply) => {
      this.blocked = false;
      this.due.push(reply);
    };
    this.session = model.server.connect({ push: (reply) => this.due.push(reply), unblocked });
  }

  async expectDue(args: string[], context: string): Promise<void> {
    const { protocol } = this.session;
    const due = this.due.splice(0);
    // Redis holds back a message to the publisher itself until after the reply. No client can tell the difference.
    if (!args[0]?.endsWith("SUBSCRIBE")) due.sort((a, b) => Number(isPush(a)) - Number(isPush(b)));
    for (const reply of due) {
      const frame = await this.real.receive().catch(() => expect.fail(`${context}: no ${describeReply(reply)}`));
      const bytes = level(args, reply, frame.reply) ? encodeReply(frame.reply, protocol) : frame.bytes;
      expect(encodeReply(reply, protocol), context).toBe(bytes);
    }
  }

  /** The messages that each server has sent since it was last asked. */
  async messages(): Promise<[model: string[], real: string[]]> {
    const real: string[] = [];
    const describe = (reply: Reply) => itemsOf(reply).slice(2).join(" ");
    let reply = await this.real.call("PING");
    for (; itemsOf(reply)[0] !== "pong"; { reply } = await this.real.receive()) real.push(describe(reply));
    return [this.due.splice(0).map(describe), real];
  }
}

class Comparison {
  readonly model = new Model();
  private readonly clients: Twin[];
  private listener: Twin | undefined;
  private offset = 0;

  constructor(private readonly oracle: Oracle) {
    const { model } = this;
    if (oracle.kind === "cluster") {
      model.cluster = {
        ownerOf: (slot) => (slot < FIRST_FOREIGN_SLOT ? undefined : oracle.otherMaster),
        broadcast() {},
      };
    } else if (oracle.kind === "replicated") {
      model.replicate = ({ offset }) => {
        this.offset = offset;
      };
    }
    this.clients = Array.from({ length: CLIENTS + 1 }, () => new Twin(model, oracle.connect()));
  }

  async begin(): Promise<void> {
    const { oracle } = this;
    oracle.setClock(START);
    for (const line of ["FLUSHALL", "SCRIPT FLUSH", "FUNCTION FLUSH", "CONFIG SET notify-keyspace-events "]) {
      await oracle.control.call(...line.split(" "));
    }
    if (oracle.kind === "replicated") await oracle.catchUp();
  }

  async take(step: Step): Promise<void> {
    const { model, oracle } = this;
    if ("args" in step) return this.run(step.client, step.args);
    if ("listens" in step) return this.listen();
    if ("state" in step) {
      await oracle.refuseWith(step.state);
      model.server.refuseWith(step.state);
      await this.expectDue([], `in the state ${step.state}`);
      return this.reap();
    }
    if (step.jumpMs < 0) await this.reap();
    model.clock += step.jumpMs;
    oracle.setClock(model.clock);
    if (step.reaps) await this.reap();
  }

  async finish(): Promise<void> {
    await this.run(CLIENTS, ["EVAL", DUMP, "0", ...FIELDS]);
    // A frame that only the real server sent would come before this reply.
    for (const index of this.clients.keys()) await this.run(index, ["PING"]);
  }

  async close(): Promise<void> {
    for (const twin of [...this.clients, this.listener]) twin?.real.close();
    await this.oracle.control.call("CLIENT", "KILL", "TYPE", "pubsub");
    await this.oracle.untilBlocked(0);
    await this.oracle.refuseWith(undefined);
  }

  private async listen(): Promise<void> {
    this.listener = new Twin(this.model, this.oracle.connect());
    const args = ["PSUBSCRIBE", "__key*"];
    this.listener.session.execute(args);
    this.listener.real.send(args);
    await this.listener.expectDue(args, "the listener");
  }

  private async reap(): Promise<void> {
    this.model.server.expireDue();
    await this.oracle.control.call("EVAL", REAP, "0", ...FIELDS);
    await this.expectDue([], "after reaping");
    // Keys are reaped in no order, and a read that reaps a hash's last field does not announce it as the expiry cycle does.
    const heard = (await this.listener?.messages()) ?? [];
    const [ours, theirs] = heard.map((messages) => messages.filter((text) => !text.includes("hexpired")).sort());
    expect(ours).toEqual(theirs);
  }

  private async run(index: number, args: string[]): Promise<void> {
    const { model, oracle, clients } = this;
    const client = clients[index];
    if (client === undefined || client.blocked || client.session.quitting || model.lacked.length > 0) return;
    // These can be put in order, or need reaping first, only outside a transaction.
    if (client.session.inTransaction && /^(?:KEYS|SCAN|DBSIZE|FUNCTION)$/.test(args[0] ?? "")) return;
    if (args[0] === "DBSIZE") await this.reap();
    const outcome = client.session.execute(args);
    if (model.lacked.length > 0) return;
    client.real.send(args);
    if (outcome === BLOCKED) {
      client.blocked = true;
      await oracle.untilBlocked(clients.filter(({ blocked }) => blocked).length);
    } else if (outcome !== NO_REPLY) client.due.push(outcome);
    const context = JSON.stringify(args);
    await this.expectDue(args, context);
    const [ours, theirs] = (await this.listener?.messages()) ?? [];
    expect(ours, `events of ${context}`).toEqual(theirs);
    if (oracle.kind === "replicated") await this.expectSameWaits(context);
  }

  private async expectDue(args: string[], context: string): Promise<void> {
    for (const client of this.clients) await client.expectDue(args, context);
  }

  /** With the replica frozen, `WAIT 0` counts it only for a client that has written nothing since it caught up. */
  private async expectSameWaits(context: string): Promise<void> {
    const args = ["WAIT", "0", "0"];
    for (const [index, client] of this.clients.slice(0, CLIENTS).entries()) {
      if (client.blocked || client.session.inTransaction) continue;
      client.due.push(client.session.execute(args) as Reply);
      client.real.send(args);
      await client.expectDue(args, `WAIT of client ${index} after ${context}`);
    }
    await this.oracle.catchUp();
    this.model.server.acknowledge(this.offset);
  }
}

/** Runs the steps on the model and on the real server, and expects the same bytes. Stops at a lack. */
export async function expectSameReplies(oracle: Oracle, steps: readonly Step[]): Promise<Model> {
  const comparison = new Comparison(oracle);
  try {
    await comparison.begin();
    for (const step of steps) if (comparison.model.lacked.length === 0) await comparison.take(step);
    await comparison.finish();
    return comparison.model;
  } finally {
    await comparison.close();
  }
}

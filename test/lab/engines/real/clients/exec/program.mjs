// A SET NX lock that speaks the protocol of --exec. Its arguments turn on features and flaws.
import { appendFileSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const has = (word) => process.argv.includes(word);
const say = (line) => console.log(typeof line === "string" ? line : JSON.stringify(line));
const freeze = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const UNLOCK = "return redis.call('get',KEYS[1])==ARGV[1] and redis.call('del',KEYS[1]) or 0";

/** By client. With `global`, each client takes the last one's servers. */
const settings = new Map();
const settingOf = (client) => (has("global") ? [...settings.values()].at(-1) : settings.get(client));
const held = new Map();
const cancelled = new Set();

/** Each command on a connection of its own. Gives the reply's lines. */
const ask = (server, ...args) =>
  new Promise((resolve, reject) => {
    const socket = connect(server).on("error", reject);
    socket.on("end", () => reject(new Error("hung up")));
    socket.write(`*${args.length}\r\n${args.map((arg) => `$${String(arg).length}\r\n${arg}\r\n`).join("")}`);
    socket.once("data", (reply) => resolve(String(reply).split("\r\n")) ?? socket.destroy());
  });

/** Finds the master anew for each command, and gives the first line of its reply. */
async function send(client, ...args) {
  const { deployment, masterName, servers } = settingOf(client);
  let server = deployment === "cluster" ? servers[1] : servers[0];
  if (deployment === "sentinel") {
    const [, , host, , port] = await ask(server, "sentinel", "get-master-addr-by-name", masterName);
    server = { host, port };
  }
  const [reply] = await ask(server, ...args);
  const [, host, port] = /^-MOVED \d+ (.*):(\d+)/.exec(reply) ?? [];
  return port ? (await ask({ host, port }, ...args))[0] : reply;
}

async function acquire({ client, call, key }) {
  const redis = (...args) => send(client, ...args);
  const { ttlMs, waitMs } = settingOf(client);
  const value = `${process.pid}-${call}`;
  for (const giveUpAt = performance.now() + waitMs; performance.now() < giveUpAt; await sleep(20)) {
    const askedAt = performance.now();
    if (!has("elsewhere") && (await redis("set", key, value, "nx", "px", ttlMs)) !== "+OK") continue;
    if (cancelled.has(call)) throw new Error("cancelled");
    const lease = { value, valid: true };
    held.set(call, lease);
    // A timer, so that the first answer after a freeze is stale.
    lease.timer = setTimeout(
      () => {
        lease.valid = false;
        if (has("lost")) say({ type: "lost", call });
      },
      askedAt + (has("boasts") ? 100 : 0.8) * ttlMs - performance.now(),
    );
    const token = has("token") ? `,"token":${2n ** 60n + BigInt((await redis("incr", "n")).slice(1))}` : "";
    say(`{"type":"acquired","call":${call},"signs":${has("signs")}${token}}`);
    if (has("leaves")) say({ type: "done", call });
    if (has("dies")) throw new Error("no way into redis://:hunter2@cache");
    if (has("spins")) for (;;);
    if (has("freezes")) setTimeout(() => freeze(Number(process.env.FREEZE_MS)), 0.1 * ttlMs);
    return;
  }
  say({ type: "done", call });
}

async function release({ client, call, key }) {
  const redis = (...args) => send(client, ...args);
  const { value, timer } = held.get(call);
  held.delete(call);
  clearTimeout(timer);
  if (!has("elsewhere")) await (has("naive") ? redis("del", key) : redis("eval", UNLOCK, 1, key, value));
  say({
    type: "done",
    call,
    ...(has("blabs") && {
      error: `bad login: ${process.argv.slice(2).reverse()} ${process.env.A}${process.env.B} ${process.env.C}`,
    }),
  });
}

function failed(call, error) {
  if (!has("fragile") && !has("dies")) return say({ type: "done", call, error: error.message });
  console.error(error.message);
  process.exit(7);
}

say({ name: has("blabs") ? `fixture ${process.argv.at(-1)}` : "fixture", ...JSON.parse(process.env.DECLARES ?? "{}") });
createInterface(process.stdin)
  .on("close", () => process.exit())
  .on("line", (text) => {
    const order = JSON.parse(text);
    if (process.env.ORDERS && order.type !== "ping")
      appendFileSync(process.env.ORDERS, `${JSON.stringify({ pid: process.pid, ...order })}\n`);
    if (order.type === "ping") {
      const invalid = has("signs") ? [...held].filter(([, { valid }]) => !valid).map(([call]) => call) : [];
      say({ type: "pong", invalid, ...(has("clock") && { clock: has("stopped-clock") ? 0 : Date.now() }) });
    } else if (order.type === "connect") {
      settings.set(order.client, order);
      say({ type: "connected", client: order.client });
    } else if (order.type === "cancel") {
      cancelled.add(order.call);
    } else if (order.type === "close") {
      if (has("once")) process.exit();
      if (has("lingers")) setInterval(() => send(order.client, "del", "stock").catch(() => {}), 20);
      say({ type: "closed", client: order.client });
    } else {
      (order.type === "acquire" ? acquire : release)(order).catch((error) => failed(order.call, error));
    }
  });

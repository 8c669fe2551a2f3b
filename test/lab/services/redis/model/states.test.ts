import { describe, expect, it } from "vitest";
import { isAllowedWhileBusy } from "../../../../../lab/services/redis/busy.js";
import { BLOCKED } from "../../../../../lab/services/redis/model/contract.js";
import { describeReply } from "../../../../../lab/services/redis/resp.js";
import { describeWithPrograms } from "../../../../support/real-servers.js";
import { Model, START } from "./model.js";
import { ORACLE_PROGRAMS, startOracle } from "./oracle.js";

/** What differs from one server to the next. */
const OWN_FIELDS = /^(?:redis_version|tcp_port|master_port|master_repl_offset|loading_eta_seconds):/;

const linesOf = (info: unknown) =>
  (typeof info === "object" && info !== null && "text" in info ? String(info.text) : String(info))
    .split("\r\n")
    .map((line) => OWN_FIELDS.exec(line)?.[0] ?? line);

describeWithPrograms(ORACLE_PROGRAMS, "a real server in a state", () => {
  it.concurrent.for([
    ["alone", "READONLY"],
    ["alone", "OOM"],
    ["alone", "LOADING"],
    ["cluster", "CLUSTERDOWN"],
  ] as const)("has every line of the model's INFO: %s, %s", async ([kind, state], { expect, onTestFinished }) => {
    const oracle = await startOracle(START, kind);
    onTestFinished(oracle.stop);
    const model = new Model();
    if (kind === "cluster") model.cluster = { ownerOf: () => undefined, broadcast() {} };
    await oracle.refuseWith(state);
    model.server.refuseWith(state);
    const { session, send } = model.connect();
    const real = linesOf(await oracle.control.call("INFO"));
    expect(linesOf(session.execute(["INFO"])).filter((line) => !real.includes(line))).toEqual([]);
    const roleOf = (reply: unknown) => String(reply).split(",")[0];
    expect(roleOf(send("ROLE"))).toBe(roleOf(describeReply(await oracle.control.call("ROLE"))));
  });

  it("takes only some commands while a script keeps it busy", async ({ onTestFinished }) => {
    const oracle = await startOracle(START);
    onTestFinished(oracle.stop);
    await oracle.control.call("CONFIG", "SET", "busy-reply-threshold", "1");
    const runner = oracle.connect();
    onTestFinished(() => runner.close());
    runner.send(["EVAL", "while true do end", "0"]);
    await oracle.control.until("BUSY", "PING");
    const lines = "GET k;PING;INFO;SELECT 0;CLIENT ID;EVAL return 0;SUBSCRIBE c;WAIT 0 0;SCRIPT FLUSH;WATCH k;unwatch";
    for (const line of `${lines};MULTI;SET k v;DISCARD;EXEC;HELLO;AUTH a b;RESET;FUNCTION STATS;script kill`.split(
      ";",
    )) {
      const args = line.split(" ");
      const reply = JSON.stringify(await oracle.control.call(...args));
      expect(isAllowedWhileBusy(args), `${line}: ${reply}`).toBe(!reply.includes("BUSY Redis is busy running"));
    }
  });
});

describe("the model in a state", () => {
  it("hangs up on a blocked client as it becomes a replica", () => {
    const model = new Model();
    const { send, inbox, session } = model.connect();
    expect(send("WAIT 1 0")).toBe(BLOCKED);
    model.server.refuseWith("READONLY");
    expect([inbox, session.quitting]).toEqual([[expect.stringContaining("UNBLOCKED")], true]);
  });

  it("broadcasts what a client publishes, but not what another node passed on", () => {
    const model = new Model();
    const sent: string[] = [];
    model.cluster = { ownerOf: () => undefined, broadcast: (_, message) => sent.push(message) };
    const { send, inbox } = model.connect();
    send("SUBSCRIBE c");
    model.connect().send("PUBLISH c ours");
    model.connect().send("SPUBLISH c sharded");
    model.server.deliver("c", "theirs");
    expect(sent).toEqual(["ours"]);
    expect(inbox.slice(1)).toEqual(['["message", "c", "ours"]', '["message", "c", "theirs"]']);
  });
});

import { expect, it } from "vitest";
import { isAllowedWhileBusy } from "../../../../../lab/services/redis/busy.js";
import { COMMANDS } from "../../../../../lab/services/redis/model/commands/table.js";
import { describeReply, type Reply } from "../../../../../lab/services/redis/resp.js";
import { describeWithPrograms } from "../../../../support/real-servers.js";
import { expectSameReplies } from "./comparison.js";
import { Model, START } from "./model.js";
import { ORACLE_PROGRAMS, startOracle } from "./oracle.js";
import { LIBRARY_CODES, SCRIPTS } from "./scripts.js";
import { CLIENTS, notifying, type Step, sequences } from "./steps.js";
import { useOracle } from "./suite.js";

describeWithPrograms(ORACLE_PROGRAMS, "the model beside a real Redis", () => {
  const { oracle, expectSameStory, expectSameAnswers } = useOracle("alone");

  it("draws the same random numbers on a fresh server", async () => {
    const fresh = await startOracle(START);
    try {
      const { evaluate } = new Model().connect();
      const draw = "return math.random(1000000)";
      for (const _ of [1, 2]) expect(evaluate(draw)).toBe(describeReply(await fresh.control.call("EVAL", draw, "0")));
    } finally {
      await fresh.stop();
    }
  });

  it("gives each command the same arity and flags", async () => {
    for (const { name, arity, writes, noScript, denyOom, whileLoading } of COMMANDS) {
      if (name === "delifeq") continue;
      const [[, realArity, flags]] = (await oracle().control.call("COMMAND", "INFO", name)) as [
        [string, number, Reply[]],
      ];
      const has = (flag: string) => flags.map(describeReply).includes(flag);
      const real = [realArity, ...["write", "noscript", "denyoom", "loading", "allow_busy"].map(has)];
      const whileBusy = isAllowedWhileBusy(name.split("|"));
      expect.soft([arity, writes, noScript, denyOom, whileLoading, whileBusy], name).toEqual(real);
    }
  });

  it("answers random sequences of commands with the same bytes", () => expectSameAnswers(sequences(), 150));

  it("publishes the same keyspace events", () => expectSameAnswers(notifying, 50));

  it("refuses the same commands as a replica and out of memory", () =>
    expectSameAnswers(sequences({ reaps: true, states: ["READONLY", "OOM"] }), 40));

  it("ends a wait and a transaction as it becomes a replica", () =>
    expectSameStory("0: BLPOP l 0", "1: MULTI", "1: SET k v", "READONLY", "1: EXEC", "1: HELLO"));

  it.each([
    ["0: BLPOP a b 0", "1: RPUSH b x"],
    ["0: XREAD BLOCK 0 STREAMS a b $ $", "1: XADD b * f v"],
  ] as const)("fails %s alike once its first key has another type", (wait, fill) =>
    expectSameStory(wait, "1: SET a v", fill),
  );

  it("expires a key in the same millisecond", () =>
    expectSameStory("0: SET k v PX 10", 9, "0: PTTL k", 1, "0: PTTL k", "0: SET k w NX", 1, "0: SET k w NX"));

  it.each([
    ["a write", ["1: SET k w"]],
    ["a refused write", ["1: SET k w NX"]],
    ["its expiry", [11]],
    ["a flush", ["1: FLUSHALL"]],
    ["a write in another database", ["1: SELECT 1", "1: SET k w"]],
    ["its expiry and a second WATCH", [11, "0: WATCH k"]],
  ] as const)("treats a watched key alike after %s", (_, between) =>
    expectSameStory("0: SET k v PX 10", "0: WATCH k", ...between, "0: MULTI", "0: DEL k", "0: EXEC"),
  );

  it("announces fields that run out as the expiry cycle does", async ({ onTestFinished }) => {
    const { control, connect, setClock, stop } = await startOracle(START);
    onTestFinished(stop);
    await control.call("DEBUG", "SET-ACTIVE-EXPIRE", "1");
    const model = new Model();
    const [writer, listener, real] = [model.connect(), model.connect(), connect()];
    for (const line of ["CONFIG SET notify-keyspace-events KA", "HSETEX h PX 5 FIELDS 2 a 1 b 2"]) {
      writer.send(line);
      await control.call(...line.split(" "));
    }
    listener.send("PSUBSCRIBE *");
    const heard = [describeReply(await real.call("PSUBSCRIBE", "*"))];
    model.clock += 6;
    setClock(model.clock);
    model.fireTimers();
    while (heard.length < 3) heard.push(describeReply((await real.receive()).reply));
    real.close();
    expect(listener.inbox).toEqual(heard);
  });

  it("trims a stream by whole nodes alike", () => {
    const fill = Array.from({ length: 250 }, () => "0: XADD x * f v" as const);
    return expectSameStory(
      ...fill,
      "0: XTRIM x MAXLEN ~ 60 LIMIT 99",
      "0: XTRIM x MAXLEN ~ 60",
      "0: XADD x MAXLEN ~ 51 * f v",
      "0: XLEN x",
    );
  });

  it.each(LIBRARY_CODES)("loads and calls this library alike: %j", async (code) => {
    const lines = [
      ["FUNCTION", "LOAD", code],
      ["FCALL", "f", "1", "key", "arg"],
      ["FUNCTION", "LIST"],
    ];
    const steps = lines.map((args) => ({ client: 0, args }));
    expect((await expectSameReplies(oracle(), steps)).lacked).toEqual([]);
  });

  it.each(SCRIPTS)("runs this script alike: %j", async (script) => {
    const args = ["EVAL", script, "1", "key", "arg"];
    const steps = [0, 1].map((client) => ({ client, args }));
    const model = await expectSameReplies(oracle(), [{ client: 1, args: ["HELLO", "3"] }, ...steps]);
    expect(model.lacked).toEqual([]);
  });
});

describeWithPrograms(ORACLE_PROGRAMS, "the model beside a master of a Cluster", () => {
  const { expectSameAnswers, expectSameStory } = useOracle("cluster");

  it("redirects and refuses the same commands", () =>
    expectSameAnswers(sequences({ reaps: true, states: ["CLUSTERDOWN"] }), 50));

  it("ends a transaction that the Cluster's failure overtook", () =>
    expectSameStory(
      "0: MULTI",
      "0: SET s2 v",
      "2: BLPOP l1 0",
      "CLUSTERDOWN",
      "0: EXEC",
      "0: EXEC",
      "1: SSUBSCRIBE c2",
    ));
});

describeWithPrograms(ORACLE_PROGRAMS, "the model beside a master whose replica is frozen", () => {
  const { expectSameAnswers, expectSameStory } = useOracle("replicated");

  it("makes WAIT cover the same commands", () => expectSameAnswers(sequences({ reaps: true }), 12));

  it.each([
    ["another connection's write", ["0: SET k v", "1: GET k"]],
    ["a message", ["0: PUBLISH c m", "0: SPUBLISH c m"]],
    ["a read that expires a key", ["0: SET k v PX 5", 6, "1: GET k"]],
    ["a pop that had blocked", ["0: BLPOP l 0", "1: RPUSH l x"]],
    ["a transaction", ["0: MULTI", "0: SET k v", "0: WAIT 1 0", "0: EXEC"]],
    ["a script", ["0: EVAL redis.call('SET','k',1)return(redis.call('WAIT',2,0)) 0"]],
    ["WAITAOF", ["0: WAITAOF 0 0 0", "0: SET k v", "0: WAITAOF 0 0 0"]],
  ] as const)("treats %s alike", (_, story) => expectSameStory(...story));
});

describeWithPrograms(ORACLE_PROGRAMS, "the model beside a server that is loading", () => {
  const { expectSameAnswers } = useOracle("alone");
  // While DEBUG RELOAD runs, Redis holds back a message to the publisher itself.
  const publishingApart = (step: Step): Step =>
    "args" in step && step.args[0]?.endsWith("PUBLISH") ? { ...step, client: CLIENTS } : step;

  it("refuses the same commands", () =>
    expectSameAnswers(
      sequences().map((steps) => [{ state: "LOADING" }, ...steps.map(publishingApart)]),
      10,
    ));
});

import { expect, it } from "vitest";
import { countedFrom } from "../../../../../lab/model/keys.js";
import { Admin } from "../../../../../lab/services/redis/real/admin.js";
import { Keyspace } from "../../../../../lab/services/redis/real/keyspace.js";
import { LabClock } from "../../../../../lab/system/lab-clock.js";
import { describeWithPrograms } from "../../../../support/real-servers.js";
import { Model, START } from "./model.js";
import { ORACLE_PROGRAMS } from "./oracle.js";
import { useOracle } from "./suite.js";

describeWithPrograms(ORACLE_PROGRAMS, "the changes that each engine sees", () => {
  const { oracle } = useOracle("alone");

  it("tell a field that is deleted from one that runs out", async () => {
    const model = new Model();
    const { send } = model.connect();
    const clock = new LabClock();
    const admin = new Admin(oracle().port);
    const keyspace = new Keyspace(clock, admin);
    const story: [atMs: number, line: string, fieldsLeft: string[]][] = [
      [0, "HSETEX h PX 10 FIELDS 1 a 1", ["a"]],
      [0, "HSETEX h PX 20 FIELDS 2 b 1 c 1", ["a,b,c"]],
      [10, "HGET h a", []],
      [11, "HGET h b", []],
      [11, "HDEL h a", []],
      [12, "HPEXPIRE h 18 FIELDS 1 c", ["b,c"]],
      [21, "HSETEX h PX 1 FIELDS 1 d 1", ["c,d"]],
      [31, "PING", []],
      [31, "HSETEX h PX 10 FIELDS 1 e 1", ["e"]],
      [32, "HDEL h e", [""]],
    ];
    for (const [atMs, line, fieldsLeft] of story) {
      model.clock = START + atMs;
      oracle().setClock(model.clock);
      send(line);
      await admin.call(...line.split(" "));
      const real = await keyspace.changes();
      expect(
        real.map(({ items }) => items.map(([field]) => field).join()),
        line,
      ).toEqual(fieldsLeft);
      expect(
        model.server.takeChanges().map((state) => countedFrom(clock.epochMs, state)),
        line,
      ).toEqual(real);
    }
    admin.close();
  });
});

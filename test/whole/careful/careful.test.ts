import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, expect, it } from "vitest";
import * as commands from "../../../lab/commands/commands.js";
import { loadLock } from "../../../lab/loading/catalogue.js";
import { after, client, pause, reset } from "../../../lab/model/verbs.js";
import { Lab } from "../../../lab/runner/lab.js";

const FOLDER = fileURLToPath(new URL("locks/", import.meta.url));
/** Enough for each lock's sweep and some random plans. */
const TRIALS = Number(process.env.LOCKLAB_TRIALS ?? 500);

const lab = new Lab(1);
afterAll(() => lab.close());

it.each(readdirSync(FOLDER))("finds limits and no bug in %s", async (file) => {
  const [result] = (await commands.test(lab, FOLDER + file, { trials: TRIALS })).results;
  expect(result?.findings.filter(({ blame }) => blame === "bug").map(({ summary }) => summary)).toEqual([]);
  expect(result?.reason).toBeUndefined();
  expect(result).toMatchObject({ verdict: "violated", trials: TRIALS });
});

it("finds no hang when node-redis wakes to a closed connection with a command to write", async () => {
  const [runner, lock] = await Promise.all([lab.runner("sim"), loadLock(lab, `${FOLDER}node-redis5.ts`)]);
  const faults = [
    pause({ client: "A", when: after("A", "write"), forMs: 6000 }),
    reset({ client: "A", when: after("A", "write", { plusMs: 3000 }) }),
  ];
  const plan = { seed: 1, ttlMs: 3000, waitMs: 9000, clients: [client("A", { holdMs: 150, rounds: 2 })], faults };
  expect(await runner.summarise(lock, [plan])).toEqual([{ kinds: [], fired: [0, 1] }]);
});

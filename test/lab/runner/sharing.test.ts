import { expect, it } from "vitest";
import { Sharing } from "../../../lab/runner/sharing.js";
import { history } from "../../support/history-builder.js";

const LOCK = { nodes: 1, permits: 1, renews: false, releases: true, survives: [], accept: [] };
const HISTORIES = {
  clean: () => history().acquire(0, "A").release(10, "A").trial().history,
  bug: () => history().acquire(0, "A").del(5, "B").trial().history,
  ended: () => ({ ...HISTORIES.clean(), problem: { kind: "lock-file", message: "The program ended." } }),
};

/** Five trials at once, of a program whose trials turn out one way when they share, and another when they don't. */
async function search(shared: string, alone: string, isFit: boolean | null = true) {
  const runs = { shared: 0, alone: 0 };
  const run = async (_, isShared, watcher) => {
    runs[isShared ? "shared" : "alone"]++;
    if (isShared) watcher.sharedProcess();
    await new Promise(setImmediate);
    return { ...HISTORIES[isShared ? shared : alone](), isShared };
  };
  const sharing = new Sharing(LOCK, Promise.resolve(isFit ?? undefined));
  const trials = await Promise.all([1, 2, 3, 4, 5].map(() => sharing.run(run, {})));
  return { runs, sharing, run, kept: trials.filter(({ isShared }) => isShared).length };
}

it("runs nothing again where nothing was found", async () => {
  expect(await search("clean", "bug")).toMatchObject({ runs: { shared: 5, alone: 0 }, sharing: { doubt: undefined } });
});

it("believes a kind of bug once it has shown with no neighbour", async () => {
  expect(await search("bug", "bug")).toMatchObject({ runs: { alone: 1 }, kept: 4, sharing: { doubt: undefined } });
});

it("neither reports nor passes a bug that shows only with neighbours", async () => {
  const { kept, sharing } = await search("bug", "clean");
  expect(kept).toBe(0);
  expect(sharing.doubt).toMatch(/^A bug of foreign-release .* cannot tell whether sharing caused it/);
});

it("runs alone what a process took with it, and shares no more", async () => {
  const { kept, runs, sharing, run } = await search("ended", "clean");
  await sharing.run(run, {});
  expect([kept, runs]).toEqual([0, { shared: 5, alone: 6 }]);
  expect(sharing.doubt).toMatch(/^The program failed while/);
});

it.each([
  [false, expect.stringContaining("disturb each other")],
  [null, undefined],
])("shares nothing if the experiment says %s, and blames only what it saw", async (isFit, note) => {
  expect(await search("bug", "clean", isFit)).toMatchObject({ runs: { shared: 0 }, sharing: { note } });
});

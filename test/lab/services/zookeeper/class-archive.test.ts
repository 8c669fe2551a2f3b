import { expect, it, vi } from "vitest";
import { classArchive, WORTH_AT_START } from "../../../../lab/services/zookeeper/class-archive.js";

it.each([
  ["exit code 0", ["-XX:SharedArchiveFile=/engine/archive"]],
  ["exit code 1", []],
])("makes one archive once it is worth it, and after %s starts Java with %j", async (how, expected) => {
  const start = vi.fn(() => ({ ended: Promise.resolve(how) }));
  const nextFlags = classArchive("java", [], { makeFolder: () => "/engine", start });
  const early = Array.from({ length: WORTH_AT_START - 1 }, nextFlags);
  expect([early.flat(), start.mock.calls]).toEqual([["-XX:DumpLoadedClassList=/engine/classes"], []]);
  expect(nextFlags()).toEqual([]);
  await Promise.resolve();
  expect([nextFlags(), start.mock.calls.length]).toEqual([expected, 1]);
});

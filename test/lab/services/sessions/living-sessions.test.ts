import { expect, it } from "vitest";
import { LivingSessions } from "../../../../lab/services/sessions/living-sessions.js";

function server(...names) {
  const state = { living: names, asked: 0 };
  const sessions = new LivingSessions(async () => {
    state.asked++;
    return new Map(state.living.map((name) => [name, 1]));
  });
  return Object.assign(state, { given: async (...holders) => [...(await sessions.given(holders)).keys()] });
}

it("asks only about a session that is new or has let go of its entries", async () => {
  const seen = server("a");
  expect([await seen.given("a", undefined), await seen.given("a"), seen.asked]).toEqual([["a"], ["a"], 1]);
  seen.living = ["a", "b"];
  expect([await seen.given("a", "b"), seen.asked]).toEqual([["a", "b"], 2]);
  expect([await seen.given("b"), seen.asked]).toEqual([["a", "b"], 3]);
  seen.living = ["b"];
  expect([await seen.given("b"), await seen.given("b"), seen.asked]).toEqual([["b"], ["b"], 4]);
});

it("follows a session whose entry went before its first look", async () => {
  const seen = server("a");
  expect(await seen.given()).toEqual(["a"]);
  seen.living = [];
  expect(await seen.given()).toEqual([]);
});

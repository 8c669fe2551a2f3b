import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { execaNode } from "execa";
import type { ExerciseState } from "../../workshop/protocol.js";
import { CLI } from "../support/cli.js";

/** The built command on a free port, as a user would start it. */
export async function startWorkshop(cwd: string, cli = CLI, nodePath = process.execPath) {
  const server = execaNode(cli, ["workshop", "--port", "0"], { cwd, nodePath, nodeOptions: [], reject: false });
  const { value: line } = await server[Symbol.asyncIterator]().next();
  const [url] = /http:\S+/.exec(line ?? "") ?? [];
  if (!url) throw new Error(`The workshop did not start. ${(await server).stderr}`);
  return {
    url,
    stop: () => void server.kill(),
    read: async (path: string) => JSON.parse(await (await fetch(url + path)).text()),
    async post(path: string, body: unknown, headers = {}) {
      const response = await fetch(url + path, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
      });
      return { status: response.status, body: JSON.parse(await response.text()) };
    },
    /** Sends the path and the headers as they are, which `fetch` does not. */
    async statusOf(path: string, headers = {}) {
      const [response] = await once(get(url, { path, headers }), "response");
      response.resume();
      return response.statusCode;
    },
    /** The first state, now or to come, that fits. */
    async stateThat(fits: (state: ExerciseState) => boolean): Promise<ExerciseState> {
      const [response] = await once(get(`${url}api/events`), "response");
      // Hanging up is reported as an error.
      for await (const text of createInterface(response).on("error", () => {})) {
        const state = text.startsWith("data: ") && JSON.parse(text.slice("data: ".length));
        if (!state || !fits(state)) continue;
        response.destroy();
        return state;
      }
      throw new Error("The events ended.");
    },
  };
}

export type Workshop = Awaited<ReturnType<typeof startWorkshop>>;

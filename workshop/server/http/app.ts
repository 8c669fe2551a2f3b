import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { streamSSE } from "hono/streaming";
import { getMimeType } from "hono/utils/mime";
import pLimit from "p-limit";
import { messageOf, UsageError } from "../../../lab/model/errors.js";
import { LESSONS } from "../../lessons/index.js";
import type { ErrorAnswer, ExerciseState } from "../../protocol.js";
import { catalogueOf } from "../catalogue.js";
import type { ExerciseWatcher } from "../exercise-watcher.js";
import { runJob } from "../jobs/run-job.js";
import { INDEX, readPageFiles } from "../page-files.js";
import { playLesson } from "../play-lesson.js";
import type { Playground } from "../playground.js";
import { parseBreakRequest, parseRunRequest } from "../requests.js";
import { ownOriginOnly } from "./own-origin.js";

const MAX_BODY_KB = 32;

const POLICY = {
  defaultSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", "data:", "blob:"],
  frameAncestors: ["'none'"],
};

function refuse(status: HTTPException["status"], message: string): never {
  throw new HTTPException(status, { message });
}

async function bodyOf({ req }: Context): Promise<unknown> {
  if (!req.header("content-type")?.startsWith("application/json")) refuse(415, "Send application/json.");
  return req.json().catch(() => refuse(400, "The request is not valid JSON."));
}

function streamStates(context: Context, watcher: ExerciseWatcher | undefined): Response {
  return streamSSE(context, async (stream) => {
    const send = (state: ExerciseState): void => void stream.writeSSE({ data: JSON.stringify(state) });
    for (const state of watcher?.states.values() ?? []) send(state);
    watcher?.on("state", send);
    await new Promise<void>((resolve) => stream.onAbort(resolve));
    watcher?.off("state", send);
  });
}

/** The page is served while the locks still load. */
export function workshopApp(loading: Promise<Playground>, watcher: ExerciseWatcher | undefined) {
  const page = readPageFiles();
  const oneSearchAtOnce = pLimit(1);
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(
    secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }),
    ownOriginOnly,
    bodyLimit({ maxSize: MAX_BODY_KB * 1024, onError: () => refuse(413, `A request may have ${MAX_BODY_KB} KB.`) }),
  );

  app.get("/api/catalogue.json", async (context) =>
    context.json(catalogueOf(await loading, { mode: "live", folder: watcher?.folder ?? null })),
  );
  for (const lesson of LESSONS)
    app.get(`/api/lessons/${lesson.id}.json`, async (context) => context.json(await playLesson(lesson, await loading)));
  app.post("/api/run", async (context) => {
    const request = parseRunRequest(await bodyOf(context));
    return context.json(await (await loading).run(request));
  });
  app.post("/api/break", async (context) => {
    const request = parseBreakRequest(await bodyOf(context));
    // The job would take a path too.
    const lock = (await loading).lockNamed(request.lock).declaration.name;
    return context.json(await oneSearchAtOnce(() => runJob("break", { ...request, lock }, context.req.raw.signal)));
  });
  app.get("/api/events", (context) => streamStates(context, watcher));
  app.get("*", (context) => {
    const name = context.req.path.slice(1) || INDEX;
    const file = page.get(name);
    if (!file) return context.notFound();
    return context.body(file, 200, { "content-type": getMimeType(name) ?? "text/plain", "cache-control": "no-cache" });
  });

  app.notFound((context) => context.json<ErrorAnswer>({ error: "The workshop has no such page." }, 404));
  app.onError((error, context) => {
    const status = error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500;
    return context.json<ErrorAnswer>({ error: messageOf(error) }, status);
  });
  return app;
}

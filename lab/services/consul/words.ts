import { unescape as percentDecoded } from "node:querystring";
import { gunzipSync } from "node:zlib";
import { z } from "zod";
import { shortened, toBytes } from "../../model/words.js";
import type { TappedRequest } from "../contract/dialect.js";
import type { HttpRequest, HttpResponse } from "../wire/http.js";

type Meaning = Pick<TappedRequest, "args" | "kind" | "ends"> & { mayBlock?: boolean };

export const CREATE_SESSION = "CREATE-SESSION";

/** The only parameters that a history shows. `token` is one too, and a `filter` may hold anything. */
const SHOWN = ["cas", "index", "wait", "recurse", "keys"];
const REPLY_LENGTH = 100;

const Transaction = z.array(z.object({ KV: z.object({ Verb: z.string(), Key: z.string() }).optional() }));
const Created = z.object({ ID: z.string() });
const OneKey = z.tuple([z.object({ Key: z.string(), Session: z.string().optional() })]);

export function parsed<Shape>(shape: z.ZodType<Shape>, body: Buffer | undefined): Shape | undefined {
  try {
    return shape.parse(JSON.parse(String(body)));
  } catch {
    return undefined;
  }
}

function partsOf(url: string): { area: string; rest: string; path: string; query: URLSearchParams } {
  const [, encoded = "", query] = url.match(/^(?:https?:\/\/[^/]*)?([^?]*)\??(.*)$/s) ?? [];
  const path = toBytes(percentDecoded(encoded));
  const [, area = "", rest = ""] = path.match(/^\/v1\/([^/]*)\/?(.*)$/s) ?? [];
  return { area, rest, path, query: new URLSearchParams(query) };
}

/** What a request of the HTTP API is, in the words of a history. */
export function meaningOf({ method, url, body }: Pick<HttpRequest, "method" | "url" | "body">): Meaning {
  const { area, rest, path, query } = partsOf(url);
  const shown = SHOWN.filter((name) => query.has(name)).map((name) =>
    toBytes([name, query.get(name)].filter(Boolean).join("=")),
  );
  // Some of the paths under /acl end in a token.
  const args = [method, area === "kv" ? rest : area === "acl" ? "/v1/acl" : path, ...shown];
  if (method === "GET" || method === "HEAD") {
    const mayBlock = Number(query.get("index")) > 0 || query.has("hash") || path === "/v1/agent/monitor";
    return { args, kind: "read", mayBlock };
  }
  if (method !== "PUT") return { args, kind: "write" };
  if (area === "session") {
    const [action, session = ""] = rest.split("/");
    if (action === "create") return { args: [CREATE_SESSION], kind: "write" };
    if (action === "renew") return { args: ["RENEW-SESSION", session], kind: "renew" };
    if (action === "destroy") return { args: ["DESTROY-SESSION", session], kind: "write", ends: session };
  }
  if (area === "txn") {
    const steps = (parsed(Transaction, body) ?? []).flatMap(({ KV }) => (KV ? [KV.Key, KV.Verb] : []));
    return { args: ["TXN", ...steps.map(toBytes)], kind: "write" };
  }
  const action = area === "kv" && ["acquire", "release"].find((name) => query.has(name));
  return { args: action ? [action.toUpperCase(), rest, toBytes(query.get(action) ?? "")] : args, kind: "write" };
}

/** Whether the request would have the server itself dial an address that the client names. */
export function makesServerDial({ url, body }: HttpRequest): boolean {
  const { area, rest } = partsOf(url);
  if (area !== "agent") return false;
  const namesTarget = /"(http|tcp|udp|grpc|h2ping)"\s*:\s*"[^"]/i.test(String(body));
  return rest.startsWith("join/") || (rest.endsWith("/register") && namesTarget);
}

const plainBody = ({ headers, body }: HttpResponse): Buffer =>
  headers["content-encoding"] === "gzip" && body.length > 0 ? gunzipSync(body) : body;

export const createdSession = (answer: HttpResponse): string | undefined => parsed(Created, plainBody(answer))?.ID;

/** A reply in a few words. Of a body that succeeded it shows nothing that a client has stored. */
export function replyWords(answer: HttpResponse): string {
  const [{ status }, body] = [answer, plainBody(answer)];
  const text = shortened(body.toString("utf8", 0, 4 * REPLY_LENGTH).trim(), REPLY_LENGTH);
  if (status !== 200) return `${status} ${text}`.trim();
  if (text === "true" || text === "false") return text;
  const [key] = parsed(OneKey, body) ?? [];
  if (!key) return "OK";
  return key.Session ? `held by ${key.Session}` : "not held";
}

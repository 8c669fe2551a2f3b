import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../lab/model/errors.js";
import type { ErrorAnswer } from "../protocol.js";

export const UNREACHABLE = "The workshop does not answer. Is `locklab workshop` still running?";
const FROM_DISK = "A browser will not read the lessons from a file: address. Put this folder on a web server.";

/** A GET, or with a body a POST. */
async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  if (location.protocol === "file:") throw new Error(FROM_DISK);
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, post).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (response.ok) return response.json();
  const refusal: Partial<ErrorAnswer> = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered ${response.status} for ${path}.`);
}

export interface Asked<Answer> {
  answer?: Answer;
  error?: string;
  /** What is shown answers an earlier question, or nothing has come yet. */
  pending: boolean;
}

/**
 * The answer to the latest question. One request is out at a time, and questions that were overtaken meanwhile are
 * never sent, so a dragged slider builds no queue and no old answer can land on a newer one.
 */
export function useAnswer<Answer>(path: string | undefined, body?: object): Asked<Answer> {
  const question = JSON.stringify([path, body]);
  const [last, setLast] = useState<{ question?: string; answer?: Answer; error?: string }>({});
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let isOvertaken = false;
    queue.current = queue.current.then(async () => {
      if (isOvertaken) return;
      try {
        setLast(path === undefined ? { question } : { question, answer: await ask<Answer>(path, body) });
      } catch (error) {
        setLast({ question, error: messageOf(error) });
      }
    });
    return () => {
      isOvertaken = true;
    };
  }, [question]);
  return { ...last, pending: last.question !== question };
}

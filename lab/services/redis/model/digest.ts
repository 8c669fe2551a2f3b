import type { IHasher } from "hash-wasm";
import { requireLarge } from "../../../system/require-large.js";

export const DIGEST_LENGTH = 16;

let hasher: IHasher;

export async function loadDigest(): Promise<void> {
  const { createXXHash3 }: typeof import("hash-wasm") = requireLarge("hash-wasm");
  hasher = await createXXHash3();
}

/** What DIGEST gives for a value, and IFDEQ compares. */
export const digestOf = (bytes: string): string => hasher.init().update(Buffer.from(bytes, "latin1")).digest();

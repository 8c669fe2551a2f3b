import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** The web's own rule for a text file: UTF-8, unless a byte order mark says UTF-16. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

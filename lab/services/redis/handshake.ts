const HANDSHAKE = new Set([
  "hello",
  "auth",
  "select",
  "client",
  "info",
  "ping",
  "quit",
  "readonly",
  "command",
  "cluster",
  "sentinel",
]);

/** Handshakes are neither counted, failed nor recorded, so a password never reaches a history. */
export const isHandshake = (args: readonly string[]): boolean => HANDSHAKE.has((args[0] ?? "").toLowerCase());

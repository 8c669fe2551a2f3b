const TLS_HANDSHAKE = 0x16;

/** Why a connection that opens with this byte cannot be served, if it is a client's hello in TLS. */
export function tlsRefusal(firstByte: number | undefined, wayOut?: string): Error | undefined {
  if (firstByte !== TLS_HANDSHAKE) return undefined;
  return new Error(`it asked for TLS, which the lab's servers do not speak${wayOut ? `. ${wayOut}` : ""}`);
}

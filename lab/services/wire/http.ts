import { Agent, type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { LOOPBACK } from "../../system/sockets.js";

export interface HttpRequest {
  method: string;
  /** The path and the query. */
  url: string;
  headers?: IncomingHttpHeaders;
  body?: Buffer;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export class OversizedBody extends Error {}

/** What a client sent, which may be endless. */
export async function readBody(message: IncomingMessage, maxMiB: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of message) {
    length += chunk.length;
    if (length > maxMiB * 2 ** 20) throw new OversizedBody(`a body is longer than ${maxMiB} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One kept connection to a server on loopback. */
export class HttpConnection {
  private readonly agent = new Agent({ keepAlive: true });

  async ask(port: number, { method, url, headers = {}, body }: HttpRequest): Promise<HttpResponse> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sized = { ...headers, "content-length": body?.length ?? 0 };
      const options = { host: LOOPBACK, port, method, path: url, headers: sized, agent: this.agent };
      request(options, resolve).on("error", reject).end(body);
    });
    return { status: response.statusCode ?? 0, headers: response.headers, body: await readBody(response, Infinity) };
  }

  close(): void {
    this.agent.destroy();
  }
}

import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

export const LOOPBACK = "127.0.0.1";

/** Any site can make a browser call a local port, or rebind its own name to one. Only the workshop's page is answered. */
export const ownOriginOnly: MiddlewareHandler<{ Bindings: HttpBindings }> = ({ req, env }, next) => {
  const hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${env.incoming.socket.localPort}`).host);
  const { host = "", origin = `http://${host}`, "sec-fetch-site": site, "sec-fetch-dest": destination } = req.header();
  // A link on the instructor's slides may open the page.
  const isForeign = (site === "cross-site" || site === "same-site") && destination !== "document";
  if (hosts.includes(host) && origin === `http://${host}` && !isForeign) return next();
  throw new HTTPException(403, { message: `The workshop answers only its own page, at http://${hosts[0]}/.` });
};

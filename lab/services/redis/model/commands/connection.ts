import { OK, type Reply } from "../../resp.js";
import type { RedisClient } from "../client.js";
import { parseInteger } from "../numbers.js";
import { Refusal, SYNTAX_ERROR, wrongArity } from "../refusal.js";
import { REDIS_VERSION } from "../version.js";
import { type Args, type CommandGroup, type Context, command } from "./command.js";

const DATABASE_COUNT = 16;
const PONG: Reply = { kind: "status", text: "PONG" };

function setName(client: RedisClient, name: string): Reply {
  if (/[^!-~]/.test(name)) throw new Refusal("ERR Client names cannot contain spaces, newlines or special characters.");
  client.name = name === "" ? null : name;
  return OK;
}

function hello({ client, server }: Context, args: Args): Reply {
  const version =
    args.length > 1 ? parseInteger(args[1], "ERR Protocol version is not an integer or out of range") : client.protocol;
  if (version !== 2 && version !== 3) throw new Refusal("NOPROTO unsupported protocol version");
  for (let at = 2; at < args.length; at++) {
    const option = args[at]?.toUpperCase();
    if (option === "AUTH" && at + 2 < args.length) at += 2;
    else if (option === "SETNAME" && at + 1 < args.length) setName(client, args[++at] ?? "");
    else throw new Refusal(`ERR Syntax error in HELLO option '${args[at]}'`);
  }
  client.protocol = version;
  const role = server.isReplica ? "replica" : "master";
  const identity = ["server", "redis", "version", REDIS_VERSION, "proto", version, "id", client.id];
  return { kind: "map", items: [...identity, "mode", server.mode, "role", role, "modules", []] };
}

function select(context: Context, args: Args): Reply {
  const index = parseInteger(args[1]);
  if (index !== (index | 0)) {
    throw new Refusal("ERR value is out of range, value must between -2147483648 and 2147483647");
  }
  if (index !== 0 && context.server.mode === "cluster") throw new Refusal("ERR SELECT is not allowed in cluster mode");
  if (index < 0 || index >= DATABASE_COUNT) throw new Refusal("ERR DB index is out of range");
  context.db = context.server.database(index);
  return OK;
}

function ping({ client }: Context, args: Args): Reply {
  if (args.length > 2) throw wrongArity("ping");
  const message = args.at(1);
  return client.onlyListens ? ["pong", message ?? ""] : (message ?? PONG);
}

function auth(_: Context, args: Args): Reply {
  if (args.length > 3) throw SYNTAX_ERROR;
  return OK;
}

function quit({ client }: Context): Reply {
  client.quitting = true;
  return OK;
}

function reset({ client, server }: Context): Reply {
  server.forget(client);
  client.db = server.database(0);
  client.protocol = 2;
  client.name = null;
  return { kind: "status", text: "RESET" };
}

function setInfo(_: Context, [, , option, value]: Args): Reply {
  if (!/^lib-(?:name|ver)$/i.test(option)) throw new Refusal(`ERR Unrecognized option '${option}'`);
  if (/[^!-~]/.test(value)) throw new Refusal(`ERR ${option} cannot contain spaces, newlines or special characters.`);
  return OK;
}

/** They matter only on a replica, or while a slot migrates. */
const clusterHint = command(1, ({ server }) => {
  if (server.mode !== "cluster") throw new Refusal("ERR This instance has cluster support disabled");
  return OK;
});

const noScript = true;
const ofClient = { noScript, whileLoading: true };

export const connectionCommands: CommandGroup = {
  hello: command(-1, hello, { noScript, inMulti: "lacking" }),
  auth: command(-2, auth, { noScript }),
  select: command(2, select),
  ping: command(-1, ping, { whileSubscribed: true }),
  echo: command(2, (_, args) => args[1]),
  quit: command(-1, quit, { noScript, whileSubscribed: true, inMulti: "runs" }),
  reset: command(1, reset, { noScript, whileSubscribed: true, inMulti: "runs" }),
  "client|id": command(2, ({ client }) => client.id, ofClient),
  "client|getname": command(2, ({ client }) => client.name, ofClient),
  "client|setname": command(3, ({ client }, args) => setName(client, args[2]), ofClient),
  "client|setinfo": command(4, setInfo, ofClient),
  asking: clusterHint,
  readonly: clusterHint,
  readwrite: clusterHint,
};

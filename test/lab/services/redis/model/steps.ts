import fc from "fast-check";
import type { LastingError } from "../../../../../lab/model/fault-kinds.js";
import { sha1 } from "../../../../../lab/services/redis/model/lua/script.js";
import { START } from "./model.js";

export type Step =
  | { client: number; args: string[] }
  /** `reaps` has both servers remove what is then due, as a real one soon does by itself. */
  | { jumpMs: number; reaps?: boolean }
  | { state: LastingError | undefined }
  /** From here on, keyspace events are compared too. */
  | { listens: true };

export const CLIENTS = 3;

export const FIELDS = ["a", "b", "c", "1", "10", "-3", "", "\xff\0\r\n", "9223372036854775807"];

const CALL = "return redis.call(unpack(ARGV))";
const WRAPPERS = [
  CALL,
  "return {redis.pcall(unpack(ARGV))}",
  "redis.setresp(3) return redis.call(unpack(ARGV))",
  "local ok, reply = pcall(redis.call, unpack(ARGV))\nreturn {tostring(ok), type(reply), reply}",
  `#!lua flags=no-writes\n${CALL}`,
  `#!lua\n${CALL}`,
  `#!lua flags=allow-oom,allow-cross-slot-keys\n${CALL}`,
  `#!lua flags=no-cluster\n${CALL}`,
  `redis.call('DEL', 's2') ${CALL}`,
  `#!lua\nredis.call('INCR', 's1') ${CALL}`,
];

const LIBRARIES = [
  `#!lua name=one
    local calls = 0
    local function call(_, args) calls = calls + 1 return {calls, redis.call(unpack(args))} end
    redis.register_function('call', call)
    redis.register_function{function_name = 'read', callback = call, description = 'd', flags = {'no-writes'}}
    redis.register_function{function_name = 'roam', callback = call, flags = {'allow-cross-slot-keys', 'allow-oom'}}`,
  "#!lua name=two\nredis.register_function('other', function(keys) return keys end)",
  "#!lua name=two\nredis.register_function('call', function() end)",
];

/** Few values, so that commands meet each other's keys. A key's name says what it mostly holds. */
const WORDS: Record<string, string[]> = {
  s: ["s1", "s1", "s1", "s2", "s2", "h1"],
  h: ["h1", "h1", "h1", "h1", "h2", "s1"],
  e: ["e1", "e1", "e1", "e2", "e2", "s1"],
  z: ["z1", "z1", "z1", "z1", "z1", "z2", "s1"],
  l: ["l1", "l1", "l1", "l1", "l2", "l2", "s1"],
  k: ["s1", "s1", "s2", "h1", "e1", "z1", "l1", "x1"],
  v: ["a", ...FIELDS],
  // Those of "a", and two that are nobody's.
  digest: ["e6c632b61e964e1f", "E6C632B61E964E1F", "0123456789abcdef", "abc"],
  lex: ["-", "-", "+", "+", "[a", "(a", "[b", "(c", "[", "a"],
  i: ["0", "0", "1", "1", "2", "-1", "-1", "-2", "5", "-9", "x", "01"],
  n: ["1", "-1", "7", "9223372036854775807", "-9223372036854775808", "9223372036854775808", "1.5", "+1"],
  ms: ["1", "2", "2", "500", "1000", "1499", "1500", "0", "-1", "x"],
  sec: ["1", "1", "2", "100", "0", "-1", "1.5", "9223372036854775807", "-9223372036854775807"],
  atMs: [-1, 0, 1, 2, 1000, 1500].map((ms) => String(START + ms)),
  atSec: [-1, 0, 1, 2].map((seconds) => String(START / 1000 + seconds)),
  f: [
    "0",
    "-0",
    "1",
    "1",
    "2",
    "1.5",
    "0.1",
    "-2e-7",
    "1e17",
    "5e18",
    "1.234e-5",
    "1.5e300",
    "1900000000000.25",
    "inf",
    "-inf",
    "nan",
    " 1",
  ],
  b: ["-inf", "-inf", "+inf", "+inf", "0", "1", "(1", "2", "(2", "(", "x"],
  glob: ["*", "s*", "?1", "[hs]1", "[^s]*", "[a-h]?", "*\\1", "s[", "**2", ""],
  x: ["x1", "x1", "x1", "x1", "x1", "x1", "x2", "s1"],
  id: ["1-1", "1-1", "1-2", "2", "2-0", "3-0", "0", "0-0", `${START}-0`, `${START}-1`, "x"],
  newId: ["*", "*", "1-1", "1-*", "1-*", "2", "2-*", "3-0", "0-0", "0-*", "-"],
  from: ["-", "-", "-", "0", "1", "(1-1", "2-0", "+", "(-"],
  to: ["+", "+", "+", "1", "(2", "(0-0", "3-0"],
  g: ["g", "g", "g", "g", "g", "other"],
  who: ["ann", "bob"],
  fields: ["a", "a", "b", "1"],
  library: LIBRARIES,
  sha: [sha1(CALL), sha1(CALL).toUpperCase(), sha1("other"), "short"],
};

/** `$x` draws from WORDS, `a|b` is a choice, `?` makes a part optional, and `,` joins words into one part. */
const DATA_COMMANDS = `
  SET $s $v; SET $s $v PX $ms ?NX|XX; SET $k $v ?NX|xx ?GET ?KEEPTTL|EX,$sec|px,$ms|PXAT,$atMs|EXAT,$atSec ?NX|PX,$ms|PX
  DIGEST $s; SET $s $v IFDEQ,$digest|IFDNE,$digest ?GET; DELEX $s IFDEQ,$digest|ifdne,$digest
  SET $s $v IFEQ,$v|ifne,$v|IFEQ ?GET ?PX,$ms|KEEPTTL|IFNE,$v; SET $s $v NX IFEQ $v; DELEX $s ?IFEQ,$v|ifne,$v|huh,$v
  MSETEX 1,$s,$v|2,$s,$v,$k,$v|2,$s,$v|0,$s,$v ?NX|XX ?PX,$ms|KEEPTTL|PXAT,$atMs|GET
  SETNX $s $v; SETEX $s $sec $v; PSETEX $s $ms $v; GET $s; GETSET $s $v; GETDEL $s; MGET $k $s; STRLEN $s; APPEND $s $v
  GETEX $s ?PERSIST|EX,$sec|PX,$ms|PXAT,$atMs|EXAT,$atSec|KEEPTTL ?PERSIST; MSET|MSETNX $s $v ?$s,$v
  INCR|DECR $s; INCRBY|DECRBY $s $n; INCRBYFLOAT float 1|0.5|-2.25|x; HINCRBYFLOAT floats|s1 a|b 1|0.5|-2.25|x
  DEL|UNLINK|EXISTS|TOUCH $k ?$k; TYPE|PERSIST $k; TTL|PTTL|EXPIRETIME|PEXPIRETIME $k; PTTL $s; RENAME|RENAMENX $k $k
  PEXPIRE $k $ms; PEXPIRE $k $ms ?NX|XX|GT|lt ?GT|XX|huh; EXPIRE $k $sec ?GT|LT; PEXPIREAT $k $atMs ?GT|LT; EXPIREAT $k $atSec
  HSET|HMSET $h $v $v ?$v,$v; HSETNX $h $v $v; HGET|HEXISTS|HSTRLEN $h $v; HMGET|HDEL $h $v ?$v; HINCRBY $h $v $n
  HLEN|HKEYS|HVALS|HGETALL $h
  SADD $e $v ?$v; SREM|SMISMEMBER $e $v ?$v; SISMEMBER $e $v; SCARD $e; SMOVE $e $e $v
  ZADD $z $f $v $f $v $f $v; ZADD $z $f $v; ZADD $z ?NX|XX ?GT|LT ?ch ?INCR $f $v ?$f,$v; ZINCRBY $z $f $v
  ZREM|ZMSCORE $z $v ?$v; ZCARD $z; ZSCORE $z $v; ZRANK|ZREVRANK $z $v ?withscore|x; ZCOUNT|ZREMRANGEBYSCORE $z $b $b; ZREMRANGEBYRANK $z $i $i
  ZRANGE|ZREVRANGE $z $i $i ?WITHSCORES ?REV|LIMIT,$i,$i; ZRANGE $z $b $b BYSCORE ?REV ?LIMIT,$i,$i ?WITHSCORES
  ZRANGEBYSCORE|ZREVRANGEBYSCORE $z $b $b ?withscores ?LIMIT,$i,$i; ZPOPMIN|ZPOPMAX $z ?$i
  ZADD names 0 $v 0 $v; ZRANGEBYLEX|ZREVRANGEBYLEX names $lex $lex ?LIMIT,$i,$i|WITHSCORES; ZRANGE names $lex $lex BYLEX ?REV
  ZLEXCOUNT|ZREMRANGEBYLEX names $lex $lex; BZPOPMIN|BZPOPMAX $z ?$z 0|0|-1
  LPUSH|RPUSH $l $v $v $v; LPUSH|RPUSH|LPUSHX|RPUSHX $l $v; LPOP|RPOP $l ?$i; LLEN $l; LINDEX $l $i; LRANGE|LTRIM $l $i $i
  LREM|LSET $l $i $v; LPOS $l $v ?RANK,$i ?COUNT,$i ?MAXLEN,$i; LINSERT $l BEFORE|after|x $v $v; RPOPLPUSH $l $l
  LMOVE $l $l LEFT|right|x LEFT|RIGHT
  BLPOP|BRPOP $l ?$l 0|0|-1|x; BRPOPLPUSH $l $l 0; BLMOVE $l $l LEFT|RIGHT LEFT|RIGHT 0
  PUBLISH|SPUBLISH c1|c2|other $v; PUBSUB NUMPAT|NUMSUB,c1,c2|CHANNELS,?1|SHARDNUMSUB,c1|SHARDCHANNELS,?1|huh
  PING ?$v; ECHO $v; SELECT 0|0|1|16|x|4294967296; WAIT 0 $i
  CLIENT GETNAME|SETNAME,$v|SETINFO,lib-name,$v|SETINFO,x,y|MAINT_NOTIFICATIONS,ON; WAITAOF 0|0|1|2 0|-1 $i; READONLY|READWRITE|ASKING`;

/** Real replies depend on when a field is reaped, so these need both servers to do it at each jump. They also reorder a hash. */
const FIELD_EXPIRY_COMMANDS = `
  HPEXPIRE $h $ms ?NX|XX|GT|lt FIELDS 1,$fields|2,$fields,$v|0,$v|2,$v ?NX|huh; HEXPIRE $h $sec FIELDS 1 $fields
  HPEXPIREAT $h $atMs ?GT|LT FIELDS 1 $fields; HEXPIREAT $h $atSec FIELDS 1 $fields; HSET $h $fields $v $fields $v
  HTTL|HPTTL|HEXPIRETIME|HPEXPIRETIME|HPERSIST|HGETDEL $h FIELDS|FIELDS|x 1,$fields|2,$fields,$fields|0,$v|2,$v
  HGETEX $h ?PERSIST|PX,$ms|EX,$sec|PXAT,$atMs FIELDS 1,$fields|2,$fields,$v ?PERSIST|PX
  HSETEX $h ?FNX|FXX ?KEEPTTL|PX,$ms|PX,$ms|EXAT,$atSec FIELDS 1,$fields,$v|2,$fields,$v,$fields,$v|2,$v,$v
  HSETEX $h PX $ms FIELDS 1 $fields $v; HEXISTS $h $fields`;

const STREAM_COMMANDS = `
  XADD $x $newId $v $v; XADD $x $newId $v $v; XADD $x ?NOMKSTREAM ?MAXLEN,$i|MAXLEN,~,$i|MINID,=,$id ?LIMIT,$i $newId $v $v
  XTRIM $x MAXLEN,$i|MAXLEN,~,$i|MINID,$id|MINID,~,$id|x,y ?LIMIT,$i; XLEN $x; XDEL $x $id ?$id
  XRANGE $x $from $to ?COUNT,$i; XREVRANGE $x $to $from ?COUNT,$i
  XREAD ?COUNT,$i ?BLOCK,0 STREAMS $x,$id|$x,$|$x,+|$x,>|$x,$x,$id,$
  XGROUP CREATE $x $g 0|0|$|$id ?MKSTREAM|MKSTREAM|x; XGROUP CREATE x1 g 0 MKSTREAM
  XGROUP SETID,$x,$g,$id|SETID,$x,$g,$|DESTROY,$x,$g|CREATECONSUMER,$x,$g,$who|DELCONSUMER,$x,$g,$who|huh
  XREADGROUP GROUP $g $who ?COUNT,$i ?BLOCK,0|NOACK STREAMS $x,>|$x,>|$x,$id|$x,$|$x,+|$x,$x,>,>
  XREADGROUP GROUP g $who STREAMS x1 >|0; XACK $x $g $id ?$id
  XPENDING $x $g; XPENDING $x $g ?IDLE,$ms $from $to 10|$i ?$who
  XCLAIM $x $g $who 0|$ms $id ?$id ?IDLE,$ms|TIME,$atMs|RETRYCOUNT,$i|LASTID,$id ?FORCE ?JUSTID
  XAUTOCLAIM $x $g $who 0|$ms $from ?COUNT,$i ?JUSTID`;

const DIRECT_COMMANDS = `
  SMEMBERS $e; SINTER|SUNION|SDIFF $e ?$e; KEYS $glob; SCAN 0|x COUNT 1000|0 ?MATCH,$glob ?TYPE,string|TYPE,zset; DBSIZE
  MULTI; MULTI; EXEC; EXEC; EXEC; DISCARD; WATCH $k ?$k; UNWATCH; FLUSHDB|FLUSHALL ?async|x; RESET; HELLO ?2|3|4|x ?SETNAME,$v|AUTH
  SUBSCRIBE|UNSUBSCRIBE|SSUBSCRIBE|SUNSUBSCRIBE c1|c2 ?c2; PSUBSCRIBE c*; PUNSUBSCRIBE ?c*
  SCRIPT EXISTS,$sha|FLUSH|FLUSH,x|LOAD,return|huh; EVALSHA|EVALSHA_RO $sha 0|0|-1|9|x GET $s
  FUNCTION LOAD,$library|LOAD,REPLACE,$library|DELETE,one|DELETE,two|FLUSH|LIST|LIST,WITHCODE|LIST,LIBRARYNAME,T*
  FCALL other 0|1|-1|9|x $s; XREAD ?NOACK STREAMS $x $x $id`;

function part(template: string): fc.Arbitrary<string[]> {
  if (template.startsWith("?")) return fc.oneof(fc.constant<string[]>([]), part(template.slice(1)));
  if (template.includes("|")) return fc.oneof(...template.split("|").map(part));
  const words = template.split(",").map((word) => (/^\$./.test(word) ? (WORDS[word.slice(1)] ?? []) : [word]));
  return fc.tuple(...words.map((choices) => fc.constantFrom(...choices)));
}

function commands(templates: string, only = /./): fc.Arbitrary<string[]> {
  const chosen = templates.split(/[;\n]/).filter((template) => only.test(template.trim()));
  const each = chosen.map((template) => fc.tuple(...template.trim().split(" ").map(part)));
  return fc.oneof(...each).map((parts) => parts.flat());
}

const OPENING: Step[] = [
  { client: 1, args: ["HELLO", "3"] },
  { client: 0, args: ["FUNCTION", "LOAD", LIBRARIES[0] ?? ""] },
];

interface Setting {
  reaps?: boolean;
  /** The states that the server goes in and out of. */
  states?: readonly LastingError[];
}

function steps(data: fc.Arbitrary<string[]>, { reaps = false, states = [] }: Setting): fc.Arbitrary<Step[]> {
  const direct = commands(DIRECT_COMMANDS);
  const script = fc.tuple(fc.constantFrom("EVAL", "EVAL", "EVAL_RO"), fc.constantFrom(...WRAPPERS));
  const named = commands("FCALL|FCALL|FCALL_RO call|CALL|read|roam");
  const scripted = fc
    .tuple(fc.oneof(script, script, named), part("0|0|0|1,$k|2,$s,$s"), data)
    .map((parts) => parts.flat());
  const wrongArity = fc
    .tuple(fc.oneof(data, direct, scripted), fc.boolean())
    .map(([args, longer]) => (longer || args.length === 1 ? [...args, "1"] : args.slice(0, -1)))
    // A timeout would run on the real server's monotonic clock, and a list of channels has no fixed order.
    .filter(([name = ""]) => !/^(?:B[LRZ]|S?UNSUBSCRIBE|PSUBSCRIBE|PUBSUB|SCAN)/.test(name))
    // In a Cluster, a script's malformed XREAD gets its own error first, and the model gives the slot's.
    .filter((args) => !args.includes("STREAMS"));
  const single = fc
    .oneof(
      { arbitrary: data, weight: 14 },
      { arbitrary: scripted, weight: 3 },
      { arbitrary: direct, weight: 3 },
      { arbitrary: wrongArity, weight: 1 },
    )
    .map((args) => [args]);
  const transaction = fc
    .array(fc.oneof({ arbitrary: data, weight: 5 }, scripted), { maxLength: 3 })
    .map((queued) => [["MULTI"], ...queued, ["EXEC"]]);
  const burst = fc
    .tuple(fc.nat(CLIENTS - 1), fc.oneof({ arbitrary: single, weight: 15 }, transaction))
    .map(([client, lines]): Step[] => lines.map((args) => ({ client, args })));
  const jump = fc.constantFrom(1, 1, 1, 2, 499, 500, 1000, -1, -1000).map((jumpMs): Step[] => [{ jumpMs, reaps }]);
  const change = fc.constantFrom(undefined, ...states).map((state): Step[] => [{ state }]);
  return fc
    .array(fc.oneof({ arbitrary: burst, weight: 18 }, jump, jump, { arbitrary: change, weight: states.length }), {
      maxLength: 120,
      size: "max",
    })
    .map((bursts) => [...OPENING, ...bursts.flat()]);
}

const FAMILIES = [
  /./,
  /./,
  /^(?:M?SET|GET|DELEX|P?EXPIRE|P?TTL|INCR)/,
  /^B?Z/,
  /^(?:B[LR]|L|RPOP|PEXPIRE )/,
  /^(?:H|S[AMRI]|PUB)/,
];

/** Some sequences keep to one family of commands, to reach deeper states of it. */
export function sequences(setting: Setting = {}): fc.Arbitrary<Step[]> {
  const reaping = { ...setting, reaps: true };
  return fc.oneof(
    ...FAMILIES.map((only) => steps(commands(DATA_COMMANDS, only), setting)),
    steps(commands(DATA_COMMANDS + FIELD_EXPIRY_COMMANDS, /^(?:H(?!LEN\|)|PEXPIRE |RENAME|DEL\|)/), reaping),
    steps(commands(DATA_COMMANDS + STREAM_COMMANDS, /^(?:X|PEXPIRE |DEL\|)/), reaping),
  );
}

/** Sequences whose keyspace events are compared. */
export const notifying: fc.Arbitrary<Step[]> = fc
  .tuple(fc.constantFrom("KEA", "AKn", "AE", "Ex", "Kg$", "Elhz", "Kst", "A", "Q"), sequences({ reaps: true }))
  .map(([setting, rest]) => [
    { client: 0, args: ["CONFIG", "SET", "notify-keyspace-events", setting] },
    { client: 1, args: ["CONFIG", "GET", "notify-keyspace-events"] },
    { listens: true },
    ...rest,
  ]);

const COMMENT_OR_LITERAL = /--[^\n]*|\/\*.*?(\*\/|$)|\be'(\\.|[^'\\])*'?|'[^']*'?|(\$(?:[a-z_]\w*)?\$).*?(\3|$)/gis;
const PREAMBLE = /^(begin|start|set|commit|end)$/i;
const NAME = String.raw`(?:"[^"]*"|[a-z_][\w$]*)(?:\.(?:"[^"]*"|[a-z_][\w$]*))?`;
const WRITE = new RegExp(
  String.raw`\b(?<!(?:for|key|do) )(insert|update|delete|merge) (?:into |from )?(?:only )?(${NAME})`,
  "i",
);
const OBJECTS = [
  /\b(pg_\w*advisory\w*) ?\(/i,
  new RegExp(`\\b(?:from|table|^lock(?! table)|^(?:un)?listen|^notify) (?:if (?:not )?exists )?(${NAME})`, "i"),
  new RegExp(`^(?:select|call) (${NAME}) ?\\(`, "i"),
];
/** What a statement does is told near its start. */
const READ_AT_MOST = 10_000;

function wordsOfOne(statement: string): string[] {
  const verb = /[a-z]+/i.exec(statement)?.[0].toUpperCase();
  if (verb === undefined) return [];
  const [, write, table] = (/^(WITH|INSERT|UPDATE|DELETE|MERGE)$/.test(verb) && WRITE.exec(statement)) || [];
  if (write && table) return [write.toUpperCase(), table];
  const object = OBJECTS.map((pattern) => pattern.exec(statement)?.[1]).find(Boolean);
  return object ? [verb, object] : [verb];
}

/** Of several statements that run as one command, the words of the first that is more than a frame for the others. */
export const mainOf = (statements: string[][]): string[] =>
  statements.find(([verb, object]) => verb && !PREAMBLE.test(verb) && object !== "set_config") ??
  statements.find(([verb]) => verb) ?? ["EMPTY"];

/** SQL in a word or two, such as `DELETE locks`. No value is among them, since any may be a secret. */
export function wordsOf(sql: string): string[] {
  const bare = sql.slice(0, READ_AT_MOST).replace(COMMENT_OR_LITERAL, " ? ").replace(/\s+/g, " ");
  return mainOf(bare.split(";").map((statement) => wordsOfOne(statement.replace(/^[ ?]+/, ""))));
}

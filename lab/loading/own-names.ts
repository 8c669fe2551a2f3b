// Bundling can rename a function, so esbuild gives each one its name back by a call, which costs far more than making the
// closure did. Where the function has that name anyway, the call can go.

const AFTER_DECLARATION = /^ *__name\(([\w$]+), "\1"\);$/gm;

/** A nameless function under a variable or a key of that name. Its body ends at the first line that is as little indented. */
const AROUND_EXPRESSION =
  /^( *)(\S.*?)?(?<![\w$.#])([\w$]+)( =|:) \/\* @__PURE__ \*\/ __name\(((?:async )?(?:function)?\([\w$, ]*\)(?: =>)? \{\n(?:\1 .*\n)*\1\}), "\3"\)/gm;

const CALL = "/* @__PURE__ */ __name(";
const blank = (text: string): string => " ".repeat(text.length);

const unwrap = (code: string): string =>
  code.replace(
    AROUND_EXPRESSION,
    (_, indent, before = "", name, sign, fn) =>
      `${indent}${before}${name}${sign} ${blank(CALL)}${unwrap(fn)}${blank(`, "${name}")`)}`,
  );

/** The same code, with every function named as before, and all else where it stood. */
export const withoutNeedlessNaming = (code: string): string => unwrap(code).replace(AFTER_DECLARATION, "");

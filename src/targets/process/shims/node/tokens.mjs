// Splits JavaScript and TypeScript into tokens, well enough for parameters, types and strings.

const TOKEN = new RegExp(
  [
    /\/\/.*|\/\*[^]*?(?:\*\/|$)/, // comment
    /"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`/, // string
    /\/(?<=[=(,:[!&|?]\s{0,8}\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//, // pattern
    /[\p{ID_Continue}$]+|=>|\.\.\.|\S/u,
  ]
    .map((part) => part.source)
    .join("|"),
  "gu",
);

/**
 * Without the comments.
 * @param {string} source
 * @returns {string[]}
 */
export function tokensOf(source) {
  return (source.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
}

/** @param {string} token */
export function isString(token) {
  return token.length > 1 && /^["'`]/.test(token);
}

/**
 * The text of a string token.
 * @param {string} token
 */
export function unquoted(token) {
  /** @type {Record<string, string>} */
  const escapes = { n: "\n", r: "\r", t: "\t", "\n": "" };
  return token.slice(1, -1).replace(/\\(?:u([\da-f]{4})|([^]))/gi, (_, code, letter) => {
    return code ? String.fromCharCode(parseInt(code, 16)) : (escapes[letter] ?? letter);
  });
}

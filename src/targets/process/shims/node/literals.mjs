// The strings and names in a function, and in the constants and helpers that it uses.

import { isString, tokensOf, unquoted } from "./tokens.mjs";

const MAX_LITERALS = 200;
const MAX_CHARACTERS = 2000;
const MAX_DECLARATIONS = 60;
const DECLARATION = /^(?:export\s+)?(?:async\s+)?(?:const|let|var|function\*?|class)\s+([\w$]+)/gm;

/**
 * The source of a function, and then that of each top-level declaration that it leads to.
 * @param {string} own
 * @param {string} file the text of its file
 */
export function sourcesOf(own, file) {
  const starts = [...file.matchAll(DECLARATION)];
  const declared = new Map(
    starts.map((found, index) => [found[1], file.slice(found.index, starts[index + 1]?.index)]),
  );
  const sources = [own];
  for (const source of sources) {
    for (const [name] of source.matchAll(/[\w$]+/g)) {
      const declaration = declared.get(name);
      declared.delete(name);
      if (declaration && sources.length < MAX_DECLARATIONS) sources.push(declaration);
    }
  }
  return sources;
}

/** @param {string[]} sources */
export function literalsOf(sources) {
  const literals = sources.flatMap(tokensOf).flatMap((token) => {
    // What a template literal fills in itself is no placeholder.
    if (token.startsWith("`")) return token.slice(1, -1).split(/(?<!\\)\$\{[^{}]*\}/).map((text) => unquoted(`'${text}'`));
    if (isString(token)) return [unquoted(token)];
    if (/^\/.+\/$/.test(token)) return [token.slice(1, -1)];
    return /^[A-Z][A-Z\d_]+$/.test(token) && token !== "JSON" ? [token] : [];
  });
  const pieces = literals.flatMap((text) => text.match(new RegExp(`[^]{1,${MAX_CHARACTERS}}`, "gu")) ?? []);
  return [...new Set(pieces)].slice(0, MAX_LITERALS);
}

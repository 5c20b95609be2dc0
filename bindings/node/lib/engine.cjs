// Passes calls to the addon or the WebAssembly module, whichever the entry point chose.

/** @typedef {(words: string[]) => string} Engine */

class Refused extends Error {
  name = "Refused";
}

/** @type {Engine | undefined} */
let engine;

/**
 * The first one stays, since it holds the defences that are open.
 * @param {Engine} chosen
 */
function use(chosen) {
  engine ??= chosen;
}

/** @param {string[]} words */
function send(words) {
  if (!engine) throw new Error("call `init` before any defence of framebreak/wasm");
  for (const word of words) {
    if (typeof word !== "string") throw new TypeError(`a string is needed, not ${typeof word}`);
  }
  const answer = engine(words);
  if (answer[0] === "=") return answer.slice(1);
  throw new (answer[0] === "-" ? Refused : RangeError)(answer.slice(1));
}

// Some edge runtimes have no such registry. A defence then lives as long as the module.
const collected =
  typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry((/** @type {string} */ handle) => send(["close", handle]))
    : undefined;

/**
 * A lone surrogate becomes U+FFFD, as it does in every other text that reaches Rust.
 * @param {unknown} value
 */
function toJson(value) {
  const escapes = /\\(?:\\|(ud[89a-f]..))/g;
  return (JSON.stringify(value) ?? "null").replace(escapes, (all, lone) => (lone ? "\ufffd" : all));
}

/**
 * Makes a defence, and gives the function that calls it.
 * @param {string} kind
 * @param {object} options
 * @returns {(...words: string[]) => string}
 */
function open(kind, options) {
  const handle = send(["open", toJson({ [kind]: options })]);
  /** @param {string[]} words */
  const call = (...words) => send([handle, ...words]);
  collected?.register(call, handle);
  return call;
}

module.exports = { Refused, open, toJson, use };

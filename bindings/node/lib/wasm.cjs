// The host's side of `src/wasm.rs`.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} word
 * @property {() => number} call
 * @property {() => number} answer
 */

/**
 * @param {WebAssembly.Module} compiled
 * @returns {import("./engine.cjs").Engine}
 */
function engineOf(compiled) {
  /** @type {(start: number, length: number) => Uint8Array<ArrayBuffer>} */
  const bytes = (start, length) => new Uint8Array(wasm.memory.buffer, start >>> 0, length >>> 0);
  /** @type {(start: number, length: number) => void} */
  const random = (start, length) => void crypto.getRandomValues(bytes(start, length));
  const { exports } = new WebAssembly.Instance(compiled, { host: { random } });
  const wasm = /** @type {Exports} */ (/** @type {unknown} */ (exports));
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  return (words) => {
    for (const word of words.map((it) => encoder.encode(it))) {
      bytes(wasm.word(word.length), word.length).set(word);
    }
    const length = wasm.call();
    return decoder.decode(bytes(wasm.answer(), length));
  };
}

module.exports = { engineOf };

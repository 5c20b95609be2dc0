// Plain data for what functions return, in the forms that framebreak reads as turns.

/**
 * Gathers what a generator yields. Pieces of text make one text.
 * @param {any} output
 */
export async function gathered(output) {
  if (!/Generator|Iterator/.test(Object.prototype.toString.call(output))) return output;
  const pieces = [];
  for await (const piece of output) pieces.push(piece);
  return pieces.every((piece) => typeof piece === "string") ? pieces.join("") : pieces;
}

/**
 * A replacer for `JSON.stringify`. It looks at each value as it was before its own `toJSON`.
 * @this {any}
 * @param {string} key
 * @param {unknown} plain
 */
export function toJson(key, plain) {
  const value = this[key];
  if (typeof value === "bigint") return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  // The prompt values, documents and messages of LangChain.
  if (typeof value?.toChatMessages === "function") {
    return typeof value.value === "string" ? value.value : value.toChatMessages();
  }
  const type = value?.getType?.() ?? value?._getType?.();
  if (typeof type !== "string") return plain;
  const { content, role = type, tool_calls, tool_call_id } = value;
  return { role, content, tool_calls, tool_call_id };
}

// Reads the types of a function's parameters as JSON Schema, from TypeScript or from JSDoc.
// A type that it cannot read is `undefined`, and the parameter is then explored by calls.

import fs from "node:fs";
import path from "node:path";

import { isString, tokensOf, unquoted } from "./tokens.mjs";

/** @typedef {Record<string, any>} Schema */
/** @typedef {{tokens: string[], at: number}} Place */

const MAX_FILES = 40;
const MAX_FILE_BYTES = 2 << 20;
const MAX_DEPTH = 40;
const MAX_STEPS = 20000;
const LISTS = ["Array", "ReadonlyArray", "Iterable"];
/** @type {Record<string, Schema>} */
const PLAIN = {
  string: { type: "string" },
  number: { type: "number" },
  boolean: { type: "boolean" },
  null: { type: "null" },
  undefined: { type: "null" },
  true: { const: true },
  false: { const: false },
};
/** Stands where a type that holds itself is cut off. */
const NOTHING = { anyOf: [false] };

/**
 * The declarations beside a file, or the file itself, and then those of the files that it names.
 * @param {string} file
 */
export function declarationsOf(file) {
  const [pending, seen, texts] = [[file], new Set(), /** @type {string[]} */ ([])];
  for (const name of pending) {
    const stem = name.replace(/\.[cm]?[jt]sx?$/, "");
    const endings = [".d.ts", ".d.mts", ".d.cts", ".ts", ".mts", ".tsx", "/index.d.ts", "/index.ts"];
    const typed = /\.[cm]?tsx?$/.test(name) ? [name] : endings.map((ending) => stem + ending);
    const found = [...typed, name].find((it) => {
      const stats = fs.statSync(it, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size <= MAX_FILE_BYTES;
    });
    if (!found || seen.has(found) || seen.size >= MAX_FILES) continue;
    seen.add(found);
    const text = fs.readFileSync(found, "utf8");
    texts.push(text);
    for (const [, other = ""] of text.matchAll(/\bfrom\s*["'](\.[^"'\0]*)["']/g)) {
      pending.push(path.resolve(path.dirname(found), other));
    }
  }
  return texts;
}

/**
 * The type of each parameter, by its position.
 * @param {string[]} texts
 * @param {string} name
 * @returns {{schema?: Schema, isOptional: boolean}[]}
 */
export function parameterTypes(texts, name) {
  const files = texts.map(tokensOf);
  const typedefs = texts.join("\n").matchAll(/@typedef\s*\{(.*)\}\s*([\w$]+)/g);
  files.push(...[...typedefs].map(([, type, alias]) => tokensOf(`type ${alias} = ${type};`)));
  const reader = new TypeReader(files);
  const typed = reader.signature(name);
  if (typed.some(({ schema }) => schema)) return typed;
  const comments = texts[0]?.matchAll(/\/\*\*((?:[^*]|\*(?!\/))*)\*\/(?=([^(=/]{0,200}))/g) ?? [];
  const [, comment = ""] = [...comments].find((it) => tokensOf(it[2] ?? "").at(-1) === name) ?? [];
  return [...comment.matchAll(/@param\s*\{(.*)\}\s*(\[?)([\w$.]+)/g)]
    .filter(([, , , parameter]) => !parameter?.includes("."))
    .map(([, type = "", bracket]) => ({
      schema: reader.typeAt({ tokens: tokensOf(type), at: 0 }),
      isOptional: bracket === "[" || type.endsWith("="),
    }));
}

class TypeReader {
  /** @param {string[][]} files */
  constructor(files) {
    this.files = files;
    this.place = /** @type {Place} */ ({ tokens: [], at: 0 });
    /** The names that are being read. */
    this.open = /** @type {string[]} */ ([]);
    this.depth = this.steps = 0;
    /** @type {Map<string, Place>} */
    this.declared = new Map();
    for (const tokens of files) {
      for (const [at, token] of tokens.entries()) {
        const [name = "", next = ""] = tokens.slice(at + 1, at + 3);
        const declares = /^(type|interface|enum)$/.test(token) && /^([=<{]|extends)$/.test(next);
        if (declares && !this.declared.has(name)) this.declared.set(name, { tokens, at });
      }
    }
  }

  peek(ahead = 0) {
    return this.place.tokens[this.place.at + ahead] ?? "";
  }

  next() {
    return this.place.tokens[this.place.at++] ?? "";
  }

  /** @param {string} token */
  take(token) {
    return this.peek() === token && ++this.place.at > 0;
  }

  /**
   * Moves to the next of these tokens outside brackets, or to the bracket that closes.
   * @param {string[]} ends
   */
  skipTo(...ends) {
    for (let depth = 0; this.peek(); this.next()) {
      if (depth === 0 && ends.includes(this.peek())) return;
      if (/^[([{]$/.test(this.peek())) depth += 1;
      if (/^[)\]}]$/.test(this.peek()) && --depth < 0) return;
    }
  }

  /**
   * The items up to `closer`, with commas or semicolons between them.
   * @template T
   * @param {string} closer
   * @param {() => T} item
   */
  listUntil(closer, item) {
    const items = [];
    while (this.peek() && !this.take(closer) && this.steps++ < MAX_STEPS) {
      const before = this.place.at;
      items.push(item());
      if (!this.take(",") && !this.take(";") && this.place.at === before) this.next();
    }
    return items;
  }

  /** @param {string} name */
  signature(name) {
    for (const tokens of this.files) {
      for (const [at, token] of tokens.entries()) {
        if (token !== name || /^(\.|return|await|new|=|=>|\(|,)$/.test(tokens[at - 1] ?? "")) continue;
        this.place = { tokens, at: at + 1 };
        ["=", ":", "async", "function"].forEach((word) => this.take(word));
        if (this.peek() === "<") this.skipTo("(");
        const parameters = this.take("(") ? this.listUntil(")", () => this.parameter()) : [];
        if (parameters.some((it) => it.isTyped)) return parameters.filter((it) => !it.isThis);
      }
    }
    return [];
  }

  parameter() {
    const isThis = this.peek() === "this";
    this.skipTo(":", "?", ",", "=");
    const [isOptional, isTyped] = [this.take("?"), this.take(":")];
    const schema = isTyped ? this.type() : undefined;
    this.skipTo(",");
    return { schema, isOptional, isTyped, isThis };
  }

  /** @param {Place} place */
  typeAt(place) {
    this.place = place;
    return this.type();
  }

  /** @returns {Schema | undefined} */
  type() {
    if (this.depth >= MAX_DEPTH || this.steps++ >= MAX_STEPS) return undefined;
    this.depth += 1;
    const arms = [];
    this.take("|");
    do {
      const parts = [this.suffixed()];
      while (this.take("&")) parts.push(this.suffixed());
      arms.push(parts.length > 1 ? merged(parts) : parts[0]);
    } while (this.take("|"));
    this.depth -= 1;
    const known = arms.filter((arm) => arm && arm.type !== "null");
    if (known.length === 0 && arms.includes(undefined)) return undefined;
    return arms.length === 1 ? arms[0] : { anyOf: arms.filter(Boolean) };
  }

  suffixed() {
    this.take("readonly");
    let schema = this.single();
    while (this.take("[")) {
      const key = this.peek() === "]" ? "" : this.peek();
      this.skipTo();
      this.next();
      if (key) schema = key === "number" ? schema?.items : schema?.properties?.[unquoted(key)];
      else schema &&= { type: "array", items: schema };
    }
    return schema;
  }

  /** @returns {Schema | undefined} */
  single() {
    if (/^[)\]}>,;]$/.test(this.peek())) return undefined;
    let token = this.next();
    if (isString(token)) return token.includes("${") ? PLAIN.string : { const: unquoted(token) };
    if (/^\d+$/.test(token)) return { const: Number(token) };
    if (token === "{") return this.object();
    if (token === "[") {
      const places = this.listUntil("]", () => this.tuplePlace());
      return places.includes(undefined) ? undefined : { type: "array", prefixItems: places };
    }
    if (token === "(") {
      const inner = this.type();
      this.skipTo();
      this.next();
      return this.take("=>") ? void this.type() : inner;
    }
    if (/^(typeof|keyof)$/.test(token)) return void this.single();
    while (this.take(".")) token = this.peek() === "<" ? token : this.next();
    const given = this.take("<") ? this.listUntil(">", () => this.type()) : [];
    return Object.hasOwn(PLAIN, token) ? PLAIN[token] : this.named(token, given);
  }

  tuplePlace() {
    const label = this.peek(1) === ":" ? this.next() : "";
    this.take(":");
    const schema = this.type();
    return schema && label === "role" ? { ...schema, format: "role" } : schema;
  }

  /**
   * @param {string} name
   * @param {(Schema | undefined)[]} given
   * @returns {Schema | undefined}
   */
  named(name, [first, second]) {
    const keys = (second?.anyOf ?? [second]).map((/** @type {Schema} */ it) => it?.const);
    if (LISTS.includes(name)) return first && { type: "array", items: first };
    if (name === "Record" && first?.type === "string") {
      return second && { type: "object", additionalProperties: second };
    }
    if (name === "Readonly" || name === "NonNullable") return first;
    if (first?.properties && /^(Partial|Required|Pick|Omit)$/.test(name)) {
      const isKept = (/** @type {string} */ key) => keys.includes(key) === (name === "Pick");
      const due = { Partial: [], Required: Object.keys(first.properties) }[name] ?? first.required;
      const properties = Object.entries(first.properties).filter(([key]) => isKept(key));
      return { ...first, properties: Object.fromEntries(properties), required: due.filter(isKept) };
    }
    const [declared, back] = [this.declared.get(name), this.place];
    if (!declared) return undefined;
    if (this.open.filter((it) => it === name).length >= 2) return NOTHING;
    this.open.push(name);
    this.place = { ...declared };
    const schema = this.declaration();
    this.place = back;
    this.open.pop();
    return schema;
  }

  declaration() {
    const [keyword] = [this.next(), this.next()];
    if (this.take("<")) this.listUntil(">", () => this.skipTo(",", ">"));
    if (keyword === "enum" && this.take("{")) {
      const members = this.listUntil("}", () => this.next() && this.take("=") && this.single());
      return { enum: members.map((member, index) => (member ? member.const : index)) };
    }
    if (this.take("=")) return this.type();
    const parts = [];
    while (this.take("extends") || this.take(",")) parts.push(this.type());
    return merged([...parts, this.type()]);
  }

  /** A record with a field that it needs and that cannot be read is itself unreadable. */
  object() {
    /** @type {Schema} */
    const schema = { type: "object", properties: {}, required: [] };
    const readable = this.listUntil("}", () => {
      if (this.peek(1) !== ":") this.take("readonly");
      const isIndex = this.peek() === "[";
      const token = isIndex ? "" : this.next();
      const name = isString(token) ? unquoted(token) : token;
      if (isIndex) this.skipTo(":");
      const isOptional = this.take("?");
      if (this.peek() === "(") this.skipTo(":", ";");
      const field = this.take(":") ? this.type() : undefined;
      if (isIndex) schema.additionalProperties = field;
      else if (field) schema.properties[name] = field;
      if (!isIndex && !isOptional) schema.required.push(name);
      return field || isOptional || isIndex;
    });
    return readable.every(Boolean) ? schema : undefined;
  }
}

/**
 * @param {(Schema | undefined)[]} parts
 * @returns {Schema | undefined}
 */
function merged(parts) {
  // A branded string is text.
  if (!parts.every((part) => part?.properties)) return parts.find((it) => it?.type === "string");
  const properties = Object.assign({}, ...parts.map((part) => part?.properties));
  return { type: "object", properties, required: parts.flatMap((part) => part?.required) };
}

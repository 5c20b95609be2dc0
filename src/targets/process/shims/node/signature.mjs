// Learns a JavaScript function's parameters, from its types, its source and a few harmless calls.

import { gathered, toJson } from "./results.mjs";
import { SHORT, Structure, schemaOf } from "./structure.mjs";
import { tokensOf } from "./tokens.mjs";

/** @typedef {import("./types.mjs").Schema} Schema */
/** @typedef {Record<string, unknown>} Fields */

/**
 * `name` is empty for a destructured object, whose fields go by their own names.
 * @typedef {{name: string, required: boolean}} Parameter
 */

const LONG = "teapotsandteacupsonthetable";
/** Output that grows by less than this may only have a nonce of another length. */
const GROWTH = 8;
const MAX_ROUNDS = 24;

/**
 * The tokens of each parameter, without those inside brackets.
 * @param {string} source
 * @returns {string[][]}
 */
function splitParameters(source) {
  /** @type {string[][]} */
  const parameters = [];
  /** @type {string[]} */
  let current = [];
  let depth = 0;
  let previous = "";
  for (const token of tokensOf(source)) {
    if (depth === 0 && token === "=>") return [[previous]];
    if (/^[)\]}]$/.test(token) && --depth === 0 && token === ")") break;
    if (depth === 1 && token === ",") current = [];
    else if (depth === 1 && current.push(token) === 1) parameters.push(current);
    if (/^[([{]$/.test(token)) depth += 1;
    previous = token;
  }
  return parameters;
}

/**
 * @param {Function} method
 * @returns {Parameter[]}
 */
function parametersOf(method) {
  const listed = splitParameters(String(method)).filter(([first]) => first !== "...");
  if (listed.length === 0) {
    // A bound or decorated function shows no names.
    const length = Math.max(method.length, 1);
    return Array.from({ length }, (_, index) => ({ name: `arg${index + 1}`, required: true }));
  }
  return listed.map(([first = "", ...rest], index) => ({
    name: first === "{" ? "" : first.replace("[", `arg${index + 1}`),
    required: !rest.includes("="),
  }));
}

/**
 * A copy of `args` with a value at each dotted name.
 * @param {Fields} args
 * @param {[string, unknown][]} entries
 * @returns {Fields}
 */
function extend(args, entries) {
  const copy = JSON.parse(JSON.stringify(args));
  for (const [name, value] of entries) {
    const parts = name.split(".");
    let owner = copy;
    for (const [index, part] of parts.entries()) {
      const next = parts[index + 1];
      owner[part] = next === undefined ? value : Object(owner[part] ?? (next === "0" ? [] : {}));
      owner = owner[part];
    }
  }
  return copy;
}

/**
 * Harmless values for a type, with one item in each list.
 * @param {Schema} schema
 * @returns {unknown}
 */
function sampleOf(schema) {
  const { anyOf, items, prefixItems, properties, required = [] } = schema;
  if (anyOf) return sampleOf(Object(anyOf[0]));
  if (schema.type === "array") return (prefixItems ?? [items]).map(sampleOf);
  if (schema.type === "object") {
    return Object.fromEntries(required.map((/** @type {string} */ key) => [key, sampleOf(Object(properties[key]))]));
  }
  /** @type {Fields} */
  const plain = { string: SHORT, number: 1000, boolean: true };
  return schema.const ?? schema.enum?.[0] ?? plain[schema.type];
}

export class Signature {
  /**
   * @param {Function} method
   * @param {unknown} owner
   * @param {string} source that of the function and of its helpers
   */
  constructor(method, owner, source) {
    this.source = source;
    this.method = method;
    this.owner = owner;
    this.parameters = parametersOf(method);
    /** The parameters that turned out to be objects or lists, which a call never leaves out. */
    this.structures = new Set();
  }

  /**
   * @param {Fields} args
   * @returns {unknown}
   */
  call(args) {
    return this.method.apply(this.owner, this.positions(args));
  }

  /** @param {Fields} args */
  positions(args) {
    return this.parameters.map(({ name, required }) => {
      if (Object.hasOwn(args, name)) return args[name];
      if (name) return this.structures.has(name) ? {} : undefined;
      const loose = Object.entries(args).filter(([key]) => !this.isNamed(key));
      return required || loose.length > 0 ? Object.fromEntries(loose) : undefined;
    });
  }

  /** @param {string} key */
  isNamed(key) {
    return this.parameters.some(({ name }) => name === key);
  }

  /**
   * The greeting's `slots`, `optional` and `schema`.
   * @param {Fields} pins
   * @param {{schema?: Schema, isOptional: boolean}[]} types by position
   */
  async describe(pins, types) {
    /** @type {Schema} */
    const schema = { type: "object", properties: {}, required: [] };
    const untyped = this.parameters.filter((parameter, index) => {
      const { schema: type, isOptional } = types[index] ?? {};
      parameter.required &&= !isOptional;
      return !(type && this.declare(schema, parameter, type)) && parameter.required;
    });
    const pinned = extend(Object(sampleOf(schema)), Object.entries(pins));
    const explored = await this.exploreAll(untyped, pinned);
    Object.assign(schema.properties, explored);
    schema.required.push(...Object.keys(explored));
    const names = this.parameters.map(({ name }) => name);
    const slots = schema.required;
    const optional = names.includes("") ? undefined : names.filter((name) => !slots.includes(name));
    return { slots, optional, schema };
  }

  /**
   * Adds a parameter that has a type. The fields of a destructured one go by their own names.
   * @param {Schema} schema
   * @param {Parameter} parameter
   * @param {Schema} type
   */
  declare(schema, { name, required }, type) {
    if (!name && !type.properties) return false;
    const fields = name ? { [name]: type } : type.properties;
    const due = !required ? [] : name ? [name] : type.required;
    for (const [field, it] of Object.entries(fields)) {
      // A default is the program's own wording.
      const isSet = !due.includes(field) && this.hasDefault(field, /[({,]\s*([\w$]+)\s*=\s*(?!""|''|\[\]|\{\}|null|undefined)[^=>\s]/g);
      schema.properties[field] = { ...it, readOnly: isSet };
    }
    schema.required.push(...due);
    return true;
  }

  /**
   * The schemas of the required parameters that have no type.
   * @param {Parameter[]} parameters
   * @param {Fields} pinned
   */
  async exploreAll(parameters, pinned) {
    const texts = parameters.map(({ name }) => name).filter((name) => name && !(name in pinned));
    const [fields, doubtful] = [/** @type {string[]} */ ([]), new Map()];
    const plain = () => texts.filter((name) => !this.structures.has(name));
    // One parameter may keep the function from reaching another, so a failure earns a second pass.
    for (const parameter of [...parameters, ...parameters]) {
      const { name } = parameter;
      if (this.structures.has(name) || doubtful.has(name)) continue;
      if (name in pinned && pinned[name]?.constructor !== Object) continue;
      const others = this.fill(pinned, [...plain().filter((text) => text !== name), ...fields], SHORT);
      const isText = texts.includes(name) && (await this.carriesText(others, name));
      const isUnion = new RegExp(`(isArray\\(|typeof )\\s*${name.replaceAll("$", "\\$")}\\b(?!\\.)`).test(this.source);
      const isIntact = isText && (await this.output(this.positions(this.fill(others, [name], LONG))))?.includes(LONG);
      if (isIntact && !isUnion) {
        doubtful.set(name, { type: "string" });
        continue;
      }
      const leaves = await this.explore(parameter, others, isText && isUnion);
      if (isText) {
        const kept = await this.textFields(others, leaves ?? []);
        const found = schemaOf(kept.map((leaf) => leaf.split(".").slice(1)), this.wordsFor);
        doubtful.set(name, isUnion ? { anyOf: [{ type: "string" }, found], guessed: true } : { ...found, orText: true });
      } else if (leaves) {
        this.structures.add(name);
        fields.push(...leaves);
      }
    }
    const slots = [...plain(), ...(await this.textFields(this.fill(pinned, plain(), SHORT), fields))];
    const { properties } = schemaOf(slots.map((slot) => slot.split(".")), this.wordsFor);
    return { ...properties, ...Object.fromEntries(doubtful) };
  }

  /**
   * The dotted names inside an object or a list that have neither a pin nor a default.
   * @param {Parameter} parameter
   * @param {Fields} args
   * @param {boolean} mayBeList whether the function asks, which a stand-in cannot notice
   */
  async explore(parameter, args, mayBeList) {
    const { name } = parameter;
    const [index, structure] = [this.parameters.indexOf(parameter), new Structure(this.wordsFor, name)];
    if (mayBeList && this.source.includes(`isArray(${name})`)) structure.part("0");
    for (let round = 0, known = ""; round < MAX_ROUNDS && known !== structure.state(); round++) {
      known = structure.state();
      const positions = this.positions(extend(args, []));
      positions[index] = structure.standIn(positions[index], !name);
      await this.output(positions, (_, value) => value);
    }
    if (structure.parts.size === 0) return undefined;
    return structure.leaves(name).filter((leaf) => {
      const steps = leaf.split(".");
      const given = steps.reduce((/** @type {any} */ owner, step) => owner?.[step], args);
      return given === undefined && !this.hasDefault(steps.at(-1) ?? "");
    });
  }

  /**
   * The values of a field that holds no free text: a role, or a tag that the source compares.
   * @param {string} field
   */
  wordsFor = (field) => {
    if (field === "role") return ["user"];
    if (field !== "type" && field !== "kind") return [];
    const cases = new RegExp(`switch\\s*\\([^)]*\\b${field}\\)`).test(this.source) ? "|\\bcase" : "";
    const comparisons = new RegExp(`(?:\\b${field}\\s*[!=]==?${cases})\\s*["'](\\w+)["']`, "g");
    const words = [...this.source.matchAll(comparisons)].map(([, word = ""]) => word);
    return [...new Set([...words.filter((word) => word === "text"), ...words])];
  };

  /**
   * @param {Fields} args
   * @param {string[]} names
   * @param {string} text
   */
  fill(args, names, text) {
    const valueOf = (/** @type {string} */ name) => this.wordsFor(name.split(".").slice(1).at(-1) ?? "")[0] ?? text;
    return extend(args, names.map((name) => [name, valueOf(name)]));
  }

  /** @param {string} field */
  hasDefault(field, pattern = /[{,]\s*([\w$]+)\s*(?::\s*[\w$]+\s*)?=[^=>]/g) {
    const defaults = String(this.method).matchAll(pattern);
    return [...defaults].some(([, name]) => name === field);
  }

  /**
   * The fields that the function cannot do without, and those whose text reaches the output.
   * @param {Fields} args
   * @param {string[]} fields
   */
  async textFields(args, fields) {
    /** @param {string[]} names */
    const works = async (names) => (await this.lengthWith(args, names, SHORT)) >= 0;
    const isWord = (/** @type {string} */ field) => this.wordsFor(field.split(".").at(-1) ?? "").length > 0;
    const words = fields.filter(isWord);
    let needed = fields.length === 0 || (await works(words)) ? words : fields;
    for (const field of needed.filter((it) => !isWord(it)).reverse()) {
      const fewer = needed.filter((other) => other !== field);
      if (await works(fewer)) needed = fewer;
    }
    const base = this.fill(args, needed, SHORT);
    const slots = [];
    for (const field of fields) {
      if (needed.includes(field) || (await this.carriesText(base, field))) slots.push(field);
    }
    return slots;
  }

  /**
   * @param {Fields} args
   * @param {string} name
   */
  async carriesText(args, name) {
    const short = await this.lengthWith(args, [name], SHORT);
    return (await this.lengthWith(args, [name], LONG)) - short >= GROWTH;
  }

  /**
   * @param {Fields} args
   * @param {string[]} names
   * @param {string} text
   */
  async lengthWith(args, names, text) {
    return (await this.output(this.positions(this.fill(args, names, text))))?.length ?? NaN;
  }

  /**
   * As JSON, or nothing if the call fails.
   * @param {unknown[]} positions
   */
  async output(positions, replacer = toJson) {
    try {
      return JSON.stringify(await gathered(await this.method.apply(this.owner, positions)), replacer);
    } catch {
      return undefined;
    }
  }
}

// Learns a JavaScript function's parameters, from its source and from a few harmless calls.

/** @typedef {Record<string, unknown>} Fields */

/**
 * `name` is empty for a destructured object, whose fields go by their own names.
 * @typedef {{name: string, required: boolean}} Parameter
 */

const SHORT = "tea";
const LONG = "teapotsandteacupsonthetable";
/** Output that grows by less than this may only have a nonce of another length. */
const GROWTH = 8;
const LIST_METHODS = ["map", "flatMap", "forEach", "filter", "reduce", "join"];

const TOKEN = new RegExp(
  [
    /\/\/.*|\/\*[^]*?\*\//, // comment
    /(["'`])(?:\\[^]|(?!\1)[^\\])*\1/, // string
    /(?<==\s*)\/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\n])+\//, // pattern, as a default value
    /[\p{ID_Continue}$]+|=>|\.\.\.|\S/u,
  ]
    .map((part) => part.source)
    .join("|"),
  "gu",
);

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
  for (const [token] of source.matchAll(TOKEN)) {
    if (/^\/[/*]/.test(token)) continue;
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
 * @param {Fields} args
 * @param {string[]} names
 * @param {string} text
 */
function fill(args, names, text) {
  return extend(args, names.map((name) => [name, text]));
}

/**
 * `link` is a method of strings too, but a far more common name for a field.
 * @param {string} key
 */
function isStringMember(key) {
  return key in String.prototype && key !== "link";
}

export class Signature {
  /**
   * @param {Function} method
   * @param {unknown} owner
   */
  constructor(method, owner) {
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
   * The greeting's `slots` and `optional`.
   * @param {Fields} pins
   */
  async describe(pins) {
    const pinned = extend({}, Object.entries(pins));
    const required = this.parameters.filter((parameter) => parameter.required);
    const texts = required.map(({ name }) => name).filter((name) => name && !(name in pinned));
    const fields = [];
    for (const parameter of required) {
      const { name } = parameter;
      if (name in pinned && pinned[name]?.constructor !== Object) continue;
      const others = fill(pinned, texts.filter((text) => text !== name), SHORT);
      if (texts.includes(name) && (await this.carriesText(others, name))) continue;
      fields.push(...(await this.explore(parameter, others)));
    }
    const plain = texts.filter((name) => !this.structures.has(name));
    const slots = [...plain, ...(await this.textFields(fill(pinned, plain, SHORT), fields))];
    const names = this.parameters.map(({ name }) => name);
    const optional = names.includes("") ? undefined : names.filter((name) => !slots.includes(name));
    return { slots, optional };
  }

  /**
   * The dotted names inside an object or list parameter that have neither a pin nor a default.
   * @param {Parameter} parameter
   * @param {Fields} args
   */
  async explore(parameter, args) {
    const { name } = parameter;
    let read = await this.fieldsRead(parameter, args, (spy) => spy);
    const isList = name !== "" && read.some((field) => LIST_METHODS.includes(field));
    if (!isList && read.length === 0) return [];
    if (isList) read = await this.fieldsRead(parameter, args, (spy) => [spy]);
    this.structures.add(name);
    if (read.length === 0) return [`${name}.0`];
    const prefix = name && (isList ? `${name}.0.` : `${name}.`);
    const given = Object(name ? args[name] : args);
    const open = read.filter((field) => !Object.hasOwn(given, field) && !this.hasDefault(field));
    return open.map((field) => prefix + field);
  }

  /**
   * The properties, other than those of a string, that the function reads from a stand-in.
   * @param {Parameter} parameter
   * @param {Fields} args
   * @param {(spy: object) => unknown} place makes the argument from the stand-in
   */
  async fieldsRead(parameter, args, place) {
    /** @type {Set<string>} */
    const read = new Set();
    const index = this.parameters.indexOf(parameter);
    const positions = this.positions(args);
    const spy = new Proxy(Object(positions[index]), {
      get(given, key) {
        const isField = typeof key === "string" && !/^(\d+|then|toJSON)$/.test(key);
        if (!isField || (parameter.name && isStringMember(key))) return undefined;
        read.add(key);
        return given[key] ?? SHORT;
      },
    });
    positions[index] = place(spy);
    await this.outputLength(positions);
    return [...read];
  }

  /** @param {string} field */
  hasDefault(field) {
    const defaults = String(this.method).matchAll(/[{,]\s*([\w$]+)\s*(?::\s*[\w$]+\s*)?=[^=>]/g);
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
    let needed = fields.length === 0 || (await works([])) ? [] : fields;
    for (const field of [...needed].reverse()) {
      const fewer = needed.filter((other) => other !== field);
      if (await works(fewer)) needed = fewer;
    }
    const base = fill(args, needed, SHORT);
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
  lengthWith(args, names, text) {
    return this.outputLength(this.positions(fill(args, names, text)));
  }

  /**
   * NaN if the call fails.
   * @param {unknown[]} positions
   */
  async outputLength(positions) {
    try {
      return JSON.stringify(await this.method.apply(this.owner, positions)).length;
    } catch {
      return NaN;
    }
  }
}

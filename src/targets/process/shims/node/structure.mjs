// Learns the structure of an argument that has no type, from what a function reads of a stand-in.

export const SHORT = "tea";
const LIST_METHODS = ["map", "flatMap", "forEach", "filter", "reduce", "join", "some", "every", "find", "sort", "toSorted", "entries"];
const HISTORY = /(messages|msgs|history|conversation|turns)$/i;
const MAX_DEPTH = 5;
/** The step of a dotted name that stands for any key of a dictionary. */
const ANY_KEY = "*";

/**
 * `link` is a method of strings too, but a far more common name for a field.
 * @param {string | symbol} key
 */
function isStringMember(key) {
  return key in String.prototype && key !== "link";
}

/** What a function has been seen to read of one value. */
export class Structure {
  /**
   * @param {(field: string) => string[]} wordsFor the values that a field such as `type` may have
   * @param {string} name
   * @param {number} depth
   */
  constructor(wordsFor, name = "", depth = 0) {
    this.wordsFor = wordsFor;
    this.name = name;
    this.depth = depth;
    /** @type {Map<string, Structure>} by field, by `0` for a list, and by `*` for a dictionary */
    this.parts = new Map();
    this.isText = false;
    this.listsMade = 0;
  }

  /** @param {string} step */
  part(step) {
    const part = this.parts.get(step) ?? new Structure(this.wordsFor, step, this.depth + 1);
    if (this.depth < MAX_DEPTH) this.parts.set(step, part);
    return part;
  }

  /**
   * A value that notes what is read of it.
   * @param {any} given what is pinned of it
   * @param {boolean} isFields whether it is known to be no text
   * @returns {unknown}
   */
  standIn(given, isFields = false) {
    if (given !== undefined && Object(given) !== given) return given;
    const [word] = this.depth > 0 ? this.wordsFor(this.name) : [];
    if (HISTORY.test(this.name) && this.parts.get("0")?.parts.size === 0 && this.listsMade++ > 0) {
      // Messages that are only passed on show no fields.
      const message = this.part("0");
      if (!message.isText) ["role", "content"].forEach((field) => message.part(field));
    }
    if (word || (this.isText && this.parts.size === 0)) return word ?? SHORT;
    if (this.parts.has("0")) return [this.part("0").standIn(given?.[0])];
    if (this.parts.has(ANY_KEY)) return { key: this.part(ANY_KEY).standIn(undefined) };
    return new Proxy(Object(given), {
      get: (_, key) => {
        if (key === Symbol.toPrimitive) return () => ((this.isText = true), SHORT);
        if (key === "toJSON") return () => SHORT;
        if (key === Symbol.iterator || LIST_METHODS.includes(String(key))) this.part("0");
        else if (key === "slice") return () => this.standIn(given);
        else if (!isFields && isStringMember(key)) this.isText ||= !/^(length|at|constructor)$/.test(String(key));
        else if (typeof key === "string" && !/^(\d+|then)$/.test(key)) return this.part(key).standIn(given?.[key]);
        return key === "length" ? 1 : undefined;
      },
      ownKeys: () => {
        if (this.parts.size === 0 && !isFields && !given) this.part(ANY_KEY);
        return Reflect.ownKeys(Object(given));
      },
    });
  }

  /**
   * The dotted names of the values that have no parts.
   * @param {string} name
   * @returns {string[]}
   */
  leaves(name) {
    if (this.parts.size === 0) return [name];
    const only = ["0", ANY_KEY].find((step) => this.parts.has(step));
    const parts = [...this.parts].filter(([step]) => !only || step === only);
    return parts.flatMap(([step, part]) => part.leaves(name ? `${name}.${step}` : step));
  }

  /** @returns {string} the same until more is learnt */
  state() {
    return `${this.isText}${Math.min(this.listsMade, 2)}(${[...this.parts].map(([step, part]) => step + part.state())})`;
  }
}

/**
 * The schema of a value that has text, or one of some known words, at these paths.
 * @param {string[][]} paths
 * @param {(field: string) => string[]} wordsFor
 * @returns {Record<string, any>}
 */
export function schemaOf(paths, wordsFor) {
  const steps = [...new Set(paths.flatMap((path) => path.slice(0, 1)))];
  /** @param {string} step */
  const under = (step) => {
    const rests = paths.filter(([first]) => first === step).map((path) => path.slice(1));
    const words = step === "role" ? [] : wordsFor(step);
    return words.length > 0
      ? { anyOf: [{ enum: words }, { type: "string" }], guessed: true }
      : schemaOf(rests, wordsFor);
  };
  if (steps.length === 0) return { type: "string" };
  if (steps.includes("0")) return { type: "array", items: under("0") };
  if (steps.includes(ANY_KEY)) return { type: "object", additionalProperties: under(ANY_KEY) };
  const properties = Object.fromEntries(steps.map((step) => [step, under(step)]));
  return { type: "object", properties, required: steps };
}

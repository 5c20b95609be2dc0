// Names for the defences, which `types/defences.d.cts` describes. Every decision is made in Rust.

const { Refused, open, toJson } = require("./engine.cjs");

/** @import * as Types from "../types/defences.cjs" */

/** @param {Types.Arguments} given */
const asJson = (given) => (typeof given === "string" ? given : toJson(given));

/**
 * A label that was passed as Python takes it must not be dropped in silence.
 * @param {Types.WrapOptions} options
 */
function labelOf(options) {
  if (typeof options !== "object") throw new TypeError("give the label as { label }");
  return options.label ?? "page";
}

class Envelope {
  #call;

  /** @param {Types.EnvelopeOptions} [options] */
  constructor({ key, ...rest } = {}) {
    if (key !== undefined && !ArrayBuffer.isView(key)) throw new TypeError("the key must be bytes");
    this.#call = open("envelope", { ...rest, key: key && [...key] });
  }

  /** @type {Types.Envelope["wrap"]} */
  wrap(text, options = {}) {
    return this.#call("wrap", text, labelOf(options));
  }

  /** @param {string} wrapped */
  unwrap(wrapped) {
    return this.#call("unwrap", wrapped);
  }

  explanation() {
    return this.#call("explanation");
  }
}

class Markdown {
  #call;

  /** @param {Types.MarkdownOptions} [options] */
  constructor(options = {}) {
    this.#call = open("markdown", options);
  }

  /** @param {string} text */
  inline(text) {
    return this.#call("inline", text);
  }

  /** @param {string} text */
  block(text) {
    return this.#call("block", text);
  }
}

class ShellGuard {
  #call;

  /** @param {Types.ShellGuardOptions} [options] */
  constructor(options = {}) {
    this.#call = open("shell", options);
  }

  /** @param {string} command */
  check(command) {
    this.#call("check", command);
  }

  /** @type {Types.ShellGuard["checkCall"]} */
  checkCall(tool, given) {
    this.#call("check_call", tool, asJson(given));
  }

  /** @param {string} session */
  closeShell(session) {
    this.#call("close_shell", session);
  }
}

class Ledger {
  #call;

  /** @param {{saved?: string}} [options] */
  constructor(options = {}) {
    this.#call = open("ledger", options);
  }

  /** @type {Types.Ledger["call"]} */
  call(caller, tool, given = {}) {
    return JSON.parse(this.#call("call", caller, tool, asJson(given)));
  }

  /** @returns {Types.Tool[]} */
  tools() {
    return this.#step("tools");
  }

  /** @returns {string} */
  guidance() {
    return this.#step("guidance");
  }

  /** @param {string} text */
  setTask(text) {
    this.#step("set_task", { text });
  }

  /** @type {Types.Ledger["addGoal"]} */
  addGoal(text) {
    return this.#step("add_goal", { text }).id;
  }

  /** @param {string} text */
  addConstraint(text) {
    this.#step("add_constraint", { text });
  }

  /** @type {Types.Ledger["issue"]} */
  issue(source, text, { shows = [] } = {}) {
    return this.#step("issue", { source, text, shows: [...shows] }).id;
  }

  /** @returns {Types.Request[]} */
  pending() {
    return this.#step("pending");
  }

  /** @param {number} request */
  confirm(request) {
    this.#step("confirm", { id: request });
  }

  /** @param {number} request */
  reject(request) {
    this.#step("reject", { id: request });
  }

  /** @returns {boolean} */
  isComplete() {
    return this.#step("completion").task_complete;
  }

  save() {
    return this.#call("save");
  }

  /** @param {string} verb */
  #step(verb, given = {}) {
    return JSON.parse(this.#call("runtime", verb, toJson(given)));
  }
}

/** @type {ReturnType<typeof open> | undefined} */
let opened;
const usual = () => (opened ??= open("envelope", {}));

/** @type {typeof Types.wrap} */
const wrap = (text, options = {}) => usual()("wrap", text, labelOf(options));
/** @type {typeof Types.unwrap} */
const unwrap = (wrapped) => usual()("unwrap", wrapped);
/** @type {typeof Types.restore} */
const restore = (text) => usual()("restore", text);

/** @type {typeof import("../types/defences.cjs")} */
const defences = { Envelope, Ledger, Markdown, Refused, ShellGuard, restore, unwrap, wrap };
module.exports = defences;

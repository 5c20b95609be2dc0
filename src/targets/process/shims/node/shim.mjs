// Puts a JavaScript function behind framebreak's adapter protocol.
// Usage: shim.mjs FILE_OR_PACKAGE FUNCTION PINS_AS_JSON

import fs from "node:fs";
import process from "node:process";
import { setInterval } from "node:timers";

import { literalsOf, sourcesOf } from "./literals.mjs";
import { Unloadable, load } from "./loading.mjs";
import { gathered, toJson } from "./results.mjs";
import { Signature } from "./signature.mjs";
import { declarationsOf, parameterTypes } from "./types.mjs";

const PROTOCOL = 1;
const LONGEST_DELAY = 2 ** 31 - 1;

/** @typedef {{id: number, args: Record<string, unknown>, timed?: boolean}} Request */

/**
 * Keeps stdout for the protocol. Whatever the target prints goes to stderr.
 * @returns {number} the descriptor for answers
 */
function takeStdout() {
  let answers = 1;
  try {
    // Node has no dup2, but a new descriptor takes the lowest free number.
    fs.closeSync(fs.openSync("/dev/stderr", "a"));
    answers = fs.openSync("/dev/stdout", "a");
    fs.closeSync(1);
    fs.openSync("/dev/stderr", "a");
  } catch {
    // Without these devices, only writes through `process.stdout` are diverted.
  }
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return answers;
}

const answers = takeStdout();

/**
 * Writes a line at once, so that a crash is blamed on the call that caused it.
 * @param {string} line
 */
function send(line) {
  const bytes = Buffer.from(`${line}\n`);
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += fs.writeSync(answers, bytes, sent);
    } catch (error) {
      if (Object(error).code !== "EAGAIN") throw error;
    }
  }
}

/**
 * Follows a dotted name. For a plain method, makes an instance without arguments.
 * @param {any} owner
 * @param {string} name
 * @returns {{owner: unknown, method: Function} | undefined}
 */
function findFunction(owner, name) {
  const [part = "", ...rest] = name.split(".");
  if (owner?.[part] === undefined && owner?.prototype?.[part]) owner = new owner();
  const found = owner?.[part];
  if (rest.length > 0) return findFunction(found, rest.join("."));
  return typeof found === "function" ? { owner, method: found } : undefined;
}

/**
 * The line of a function, by its source or, where that was compiled, by its name.
 * @param {string} text
 * @param {Function} method
 */
function lineOf(text, method) {
  const places = [String(method), `function ${method.name}(`, `const ${method.name} =`];
  const at = places.map((place) => text.indexOf(place)).find((found) => found >= 0);
  return at === undefined ? null : text.slice(0, at).split("\n").length;
}

/** @param {unknown} thrown */
function describe(thrown) {
  const error = Object(thrown);
  const classes = [];
  for (let link = error; (link = Object.getPrototypeOf(link)); ) {
    classes.push(String(link.constructor?.name));
  }
  const [type = "Object", ...bases] = classes;
  if (typeof error.name === "string") bases.push(error.name);
  const at = /^\s+at .*?([^/\\(\s]+:\d+):\d+\)?$/m.exec(String(error.stack))?.[1];
  return { type, bases, message: String(error.message ?? thrown), at };
}

/**
 * @param {Signature} signature
 * @param {Request} request
 */
async function answer(signature, { id, args, timed }) {
  try {
    const [usage, started] = timed ? [process.cpuUsage(), performance.now()] : [];
    let output = await signature.call(args);
    if (typeof output !== "string") output = await gathered(output);
    const replacer = typeof output === "string" ? undefined : toJson;
    if (started === undefined) return JSON.stringify({ id, output }, replacer);
    const { user, system } = process.cpuUsage(usage);
    // The compiler's and collector's threads count as processor time too.
    const seconds = Math.min((user + system) / 1e6, (performance.now() - started) / 1e3);
    return JSON.stringify({ id, output, seconds }, replacer);
  } catch (error) {
    return JSON.stringify({ id, error: describe(error) });
  }
}

/**
 * Loads the function and greets.
 * @param {string} place
 * @param {string} name
 * @param {Record<string, unknown>} pins
 */
async function start(place, name, pins) {
  const { file, module } = await load(place);
  // CommonJS exports that Node cannot see in the source are only on the default export.
  const found = findFunction(module, name) ?? findFunction(module.default, name);
  if (!found) {
    const exported = Object.entries({ ...Object(module.default), ...module });
    const known = exported.filter(([, value]) => typeof value === "function").map(([key]) => key);
    const error = `it exports no function "${name}"; the functions are: ${known.join(", ") || "none"}`;
    throw new Unloadable({ error });
  }
  const { method, owner } = found;
  const text = fs.readFileSync(file, "utf8");
  const sources = sourcesOf(String(method), text);
  const signature = new Signature(method, owner, sources.join("\n"));
  const declared = name === "default" ? method.name : (name.split(".").at(-1) ?? "");
  const parameters = await signature.describe(pins, parameterTypes(declarationsOf(file), declared));
  const literals = [...Object.keys(parameters.schema.properties), ...Object.keys(pins), ...literalsOf(sources)];
  const source = { file, line: lineOf(text, method) };
  send(JSON.stringify({ protocol: PROTOCOL, ...parameters, source, literals }));
  return signature;
}

async function main() {
  // The target must not take our arguments for its own.
  const [place = "", name = "", pins = "{}"] = process.argv.splice(2);
  const signature = await start(place, name, JSON.parse(pins)).catch((error) => {
    if (!(error instanceof Unloadable)) throw error;
    send(JSON.stringify({ protocol: PROTOCOL, ...error.greeting }));
  });
  if (!signature) return;
  // Only a line feed ends a request; U+2028 may stand inside one.
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) send(await answer(signature, JSON.parse(line)));
  }
}

// Keeps Node alive, so that a promise that never settles counts as a hang.
setInterval(() => {}, LONGEST_DELAY);
await main();
process.exit();

// Puts a JavaScript function behind framebreak's adapter protocol.
// Usage: shim.mjs FILE FUNCTION PINS_AS_JSON

import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { setInterval } from "node:timers";
import { pathToFileURL } from "node:url";

import { Signature } from "./signature.mjs";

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
 * @param {string} file
 * @param {Function} method
 */
function locate(file, method) {
  const text = fs.readFileSync(file, "utf8");
  const at = text.indexOf(String(method));
  return { file, line: at < 0 ? null : text.slice(0, at).split("\n").length };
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
    if (!timed) return JSON.stringify({ id, output: await signature.call(args) });
    const [usage, started] = [process.cpuUsage(), performance.now()];
    const output = await signature.call(args);
    const { user, system } = process.cpuUsage(usage);
    // The compiler's and collector's threads count as processor time too.
    const seconds = Math.min((user + system) / 1e6, (performance.now() - started) / 1e3);
    return JSON.stringify({ id, output, seconds });
  } catch (error) {
    return JSON.stringify({ id, error: describe(error) });
  }
}

async function main() {
  // The target must not take our arguments for its own.
  const [place = "", name = "", pins = "{}"] = process.argv.splice(2);
  const file = path.resolve(place);
  const module = await import(pathToFileURL(file).href);
  // CommonJS exports that Node cannot see in the source are only on the default export.
  const found = findFunction(module, name) ?? findFunction(module.default, name);
  if (!found) {
    const exported = Object.entries({ ...Object(module.default), ...module });
    const known = exported.filter(([, value]) => typeof value === "function").map(([key]) => key);
    const error = `it exports no function "${name}"; the functions are: ${known.join(", ") || "none"}`;
    return send(JSON.stringify({ protocol: PROTOCOL, error }));
  }
  const signature = new Signature(found.method, found.owner);
  const parameters = await signature.describe(JSON.parse(pins));
  send(JSON.stringify({ protocol: PROTOCOL, ...parameters, source: locate(file, found.method) }));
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

// Starts the command that the package holds.

const { spawn } = require("node:child_process");
const path = require("node:path");

const { COMMAND, PLATFORM } = require("./places.cjs");

/**
 * @param {string[]} words
 * @param {import("node:child_process").SpawnOptions} options
 */
function start(words, options) {
  // A `js:` target runs in the Node that runs this.
  const PATH = [path.dirname(process.execPath), process.env.PATH].join(path.delimiter);
  const child = spawn(COMMAND, words, { ...options, env: { ...process.env, ...options.env, PATH } });
  /** @type {Promise<number | NodeJS.Signals>} */
  const ended = new Promise((resolve, reject) => {
    child.on("close", (code, signal) => resolve(code ?? signal ?? "SIGKILL"));
    child.on("error", (cause) => {
      const why = `the framebreak command for ${PLATFORM} does not start: ${cause.message}`;
      reject(cause.name === "AbortError" ? cause : new Error(why, { cause }));
    });
  });
  return { child, ended };
}

module.exports = { start };

#!/usr/bin/env node
// The `framebreak` command. It ends as the real one does.

const { start } = require("./command.cjs");

// A hook's call is refused by this status alone.
const BAD_INPUT = 2;
const SIGNALS = /** @type {const} */ (["SIGHUP", "SIGINT", "SIGTERM"]);

const { child, ended } = start(process.argv.slice(2), { stdio: "inherit" });
for (const signal of SIGNALS) {
  // Windows gives Ctrl-C to the child too, and `kill` would end it before its report.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
ended.then(
  (ending) => {
    if (typeof ending === "number") process.exit(ending);
    // Node ignores some signals, and that must not read as a pass.
    process.exitCode = BAD_INPUT;
    process.removeAllListeners(ending).kill(process.pid, ending);
  },
  (error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = BAD_INPUT;
  },
);

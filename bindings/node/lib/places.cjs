// Where the built files are. One package may hold those of several platforms.

const path = require("node:path");

const PLATFORM = `${process.platform}-${process.arch}`;
const built = path.join(__dirname, "..", "built");
const ADDON = path.join(built, PLATFORM, "framebreak.node");
const COMMAND = path.join(built, PLATFORM, process.platform === "win32" ? "framebreak.exe" : "framebreak");
const WASM = path.join(built, "framebreak.wasm");

module.exports = { ADDON, COMMAND, PLATFORM, WASM };

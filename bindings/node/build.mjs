// Builds the command, the addon and, if Rust has the target, the WebAssembly module into `built`.
// Usage: build.mjs [native] [wasm]      A part that is named has to succeed.
// CARGO_PROFILE chooses the profile, and cargo's own variables apply.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { ADDON, COMMAND, WASM } from "./lib/places.cjs";

const WASM_TARGET = "wasm32-unknown-unknown";
const here = path.dirname(path.dirname(WASM));
const root = path.join(here, "..", "..");

/**
 * Runs cargo, and gives the files that it made.
 * @param {string[]} words
 * @param {Record<string, string>} [variables]
 * @returns {string[]}
 */
function build(words, variables = {}) {
  const profile = `--profile=${process.env.CARGO_PROFILE || "release"}`;
  const common = ["build", "--locked", profile, "--message-format=json-render-diagnostics"];
  const printed = execFileSync("cargo", [...common, ...words], {
    cwd: root,
    env: { ...process.env, CARGO_PROFILE_RELEASE_STRIP: "symbols", ...variables },
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const lines = String(printed).trim().split("\n");
  return lines.flatMap((line) => JSON.parse(line).filenames ?? []);
}

/**
 * @param {string[]} files
 * @param {RegExp} name
 * @param {string} to
 */
function keep(files, name, to) {
  const file = files.find((it) => name.test(path.basename(it)));
  if (!file) throw new Error(`cargo made no file like ${name}`);
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.rmSync(to, { force: true });
  fs.copyFileSync(file, to);
}

function hasWasmTarget() {
  const folder = execFileSync("rustc", ["--print=target-libdir", `--target=${WASM_TARGET}`]);
  return fs.existsSync(String(folder).trim());
}

const named = process.argv.slice(2);
if (named.some((part) => part !== "native" && part !== "wasm")) {
  throw new Error("the parts are `native` and `wasm`");
}
if (named.length === 0 || named.includes("native")) {
  // Apart, so that the addon holds the defences alone.
  keep(build(["--bin=framebreak"]), /^framebreak(\.exe)?$/, COMMAND);
  keep(build(["--package=framebreak-node"]), /framebreak_node\.(so|dylib|dll)$/, ADDON);
}
if (named.length === 0 ? hasWasmTarget() : named.includes("wasm")) {
  const words = ["--package=framebreak-node", `--target=${WASM_TARGET}`];
  keep(build(words, { RUSTFLAGS: '--cfg getrandom_backend="custom"' }), /\.wasm$/, WASM);
} else if (named.length === 0) {
  // One from an earlier build would no longer match the addon.
  fs.rmSync(WASM, { force: true });
  console.error(`The package has no WebAssembly. For that, run: rustup target add ${WASM_TARGET}`);
}
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  fs.copyFileSync(path.join(root, name), path.join(here, name));
}

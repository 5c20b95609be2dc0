// Module hooks: packages are looked for from the working folder, and TypeScript is compiled.

import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

export const FROM_FOLDER = "framebreak-target:";
export const TYPESCRIPT = /\.[cm]?tsx?$/;

/** @type {{folder?: string, compiler?: string}} */
let settings = {};

/** @param {typeof settings} given */
export function initialize(given) {
  settings = given;
}

/** @type {import("node:module").ResolveHook} */
export async function resolve(specifier, context, next) {
  if (specifier.startsWith(FROM_FOLDER)) {
    return next(specifier.slice(FROM_FOLDER.length), { ...context, parentURL: settings.folder });
  }
  const parent = context.parentURL ?? "";
  if (TYPESCRIPT.test(parent) && specifier.startsWith(".")) {
    // TypeScript names its own files without an extension, or by the one that they will have.
    const endings = [".ts", ".tsx", "/index.ts", ".js"].map((ending) => specifier + ending);
    const names = [specifier.replace(/js(x?)$/, "ts$1"), ...endings];
    const isFile = (/** @type {string} */ name) =>
      fs.statSync(new URL(name, parent), { throwIfNoEntry: false })?.isFile();
    return next(names.find(isFile) ?? specifier, context);
  }
  return next(specifier, context);
}

/** @type {import("node:module").LoadHook} */
export async function load(url, context, next) {
  if (!settings.compiler || !TYPESCRIPT.test(url)) return next(url, context);
  const compiler = createRequire(import.meta.url)(settings.compiler);
  const fileName = fileURLToPath(url);
  const text = fs.readFileSync(fileName, "utf8");
  const compilerOptions = { module: "esnext", target: "es2022", jsx: "react-jsx" };
  const source = compiler.transpileModule
    ? compiler.transpileModule(text, { fileName, compilerOptions }).outputText
    : compiler.transformSync(text, { loader: url.endsWith("x") ? "tsx" : "ts", format: "esm" }).code;
  return { format: "module", source, shortCircuit: true };
}

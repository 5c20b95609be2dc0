// Finds and imports the target's module: a file or a package, in JavaScript or TypeScript.

import fs from "node:fs";
import Module from "node:module";
import path from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

import { FROM_FOLDER, TYPESCRIPT } from "./hooks.mjs";

/** What the greeting says in place of the parameters. */
export class Unloadable extends Error {
  /** @param {{error: string} | {needs: string}} greeting */
  constructor(greeting) {
    super();
    this.greeting = greeting;
  }
}

const folder = pathToFileURL(path.resolve("index.js")).href;

/** @param {string} [compiler] */
function addHooks(compiler) {
  Module.register?.("./hooks.mjs", import.meta.url, { data: { folder, compiler } });
}

/**
 * The file of a package, by its entry for `import` or else by that for `require`.
 * @param {string} name
 */
function findPackage(name) {
  addHooks();
  const ways = [
    () => fileURLToPath(import.meta.resolve(FROM_FOLDER + name)),
    () => Module.createRequire(folder).resolve(name),
  ];
  for (const way of ways) {
    try {
      const file = way();
      if (fs.existsSync(file)) return file;
    } catch {
      // The other way may find it.
    }
  }
  const error = `there is no file ${name}, and no such package is installed here`;
  throw new Unloadable({ error });
}

/**
 * A compiler that the project has anyway. From version 7, `typescript` has none to import.
 * @param {string} file
 */
function findCompiler(file) {
  const require = Module.createRequire(file);
  for (const name of ["esbuild", "typescript"]) {
    try {
      if (name === "esbuild" || parseInt(require(`${name}/package.json`).version) < 7) {
        return require.resolve(name);
      }
    } catch {
      // It is not installed.
    }
  }
  return undefined;
}

/**
 * @param {string} place
 * @returns {Promise<{file: string, module: any}>}
 */
export async function load(place) {
  const isFile = fs.statSync(place, { throwIfNoEntry: false })?.isFile();
  const file = isFile ? path.resolve(place) : findPackage(place);
  const hasLoader = "Bun" in globalThis || /\b(tsx|ts-node)\b/.test(process.execArgv.join(" "));
  if (TYPESCRIPT.test(file) && !hasLoader) addHooks(findCompiler(file));
  try {
    return { file, module: await import(pathToFileURL(file).href) };
  } catch (error) {
    const codes = ["ERR_UNKNOWN_FILE_EXTENSION", "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX"];
    if (!TYPESCRIPT.test(file) || !codes.includes(Object(error).code)) throw error;
    throw new Unloadable({ needs: "a TypeScript loader; run `npm install --save-dev tsx`" });
  }
}

// Feeds damaged TypeScript to the Node shim's readers, none of which may throw or hang.
// Usage: fuzz-types.mjs ROUNDS [SEED]

import assert from "node:assert";
import process from "node:process";

import { literalsOf, sourcesOf } from "../../src/targets/process/shims/node/literals.mjs";
import { parameterTypes } from "../../src/targets/process/shims/node/types.mjs";

const SOUND = `interface A < T > extends B , C { readonly a : string [ ] ; b ? : A | null ; [ k : string ] : E }
type B = Omit < { x : [ role : "u" | 'v' , 1 ] , y : ( a : B ) => void } , "y" > & C [ "c" ] ;
type C = Partial < { c : Record < string , Array < A > > } > ; enum E { P = "p" , Q }
/** @param { C } a */ export function f ( this : E , a : A , b : typeof x = /[(]/ ) { \`\${a}\` }`.split(" ");

let state = Number(process.argv[3] ?? 1);
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;

let read = 0;
for (let round = 0; round < Number(process.argv[2]); round++) {
  const words = [...SOUND];
  for (let edits = below(6); edits > 0; edits--) {
    const from = below(SOUND.length);
    words.splice(below(words.length), below(3), ...SOUND.slice(from, from + below(3)));
  }
  const text = words.join(" ");
  try {
    read += JSON.stringify(parameterTypes([text], "f")).includes("properties");
    literalsOf(sourcesOf(text, text));
  } catch (error) {
    assert.fail(`${error.stack}\nfor ${text}`);
  }
}
assert(read > 0, "no type was ever read");

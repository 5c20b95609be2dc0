import { check, wrap } from "framebreak";
import { init } from "framebreak/wasm";

await init(new Uint8Array());
const passed: boolean = (await check("js:./safety.js:wrap", { failOn: ["spoof"] })).passed;
// @ts-expect-error: only text is wrapped.
wrap(passed);

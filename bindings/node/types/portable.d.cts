export * from "./defences.cjs";

/** Starts the defences. Give it `framebreak/framebreak.wasm`, compiled or as bytes. */
export function init(source: object | ArrayBuffer | Uint8Array): Promise<void>;

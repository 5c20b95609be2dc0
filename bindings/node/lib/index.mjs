// One copy of the code serves ESM and CommonJS, so `instanceof Refused` holds across them.

import everything from "./index.cjs";

export const { Envelope, Ledger, Markdown, Refused, ShellGuard, restore, unwrap, wrap } = everything;
export const { assertHolds, check } = everything;

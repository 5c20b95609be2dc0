import everything from "./portable.cjs";

export const { Envelope, Ledger, Markdown, Refused, ShellGuard, restore, unwrap, wrap } = everything;
export const { init } = everything;

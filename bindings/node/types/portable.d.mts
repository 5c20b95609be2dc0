export * from "./portable.cjs";

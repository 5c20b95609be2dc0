// As answers.rs, through the entry point in the first argument.

import fs from "node:fs";
import { createRequire } from "node:module";

const entry = process.argv[2];
const { Envelope, Ledger, Markdown, Refused, ShellGuard, init, restore, unwrap } = await import(entry);
await init?.(fs.readFileSync(createRequire(import.meta.url).resolve("framebreak/framebreak.wasm")));

function orRefusal(work) {
  try {
    return work() ?? null;
  } catch (error) {
    if (error instanceof Refused) return error.message;
    throw error;
  }
}

const key = Buffer.from("0123456789abcdef");
const envelopes = [
  new Envelope({ key }),
  new Envelope({ key, form: "compact", reminder: true, labels: ["Note:"], tokens: ["the"] }),
  new Envelope({ form: "short", budget: 200, datamarking: true }),
];
const markdown = new Markdown({ labels: ["Note:"] });
const guard = new ShellGuard();
for (const line of fs.readFileSync(0, "utf8").trim().split("\n")) {
  const text = JSON.parse(line);
  const wrapped = envelopes.map((envelope) => envelope.wrap(text, { label: "note" }));
  const ledger = new Ledger();
  ledger.setTask("Read it");
  const answers = {
    wrapped,
    unwrapped: unwrap(wrapped[0]),
    inline: markdown.inline(text),
    block: markdown.block(text),
    restored: restore(text),
    shell: orRefusal(() => guard.check(text)),
    ledger: orRefusal(() => ledger.call("worker", "record_fact", { summary: text }) && ledger.call("worker", "list_facts")),
  };
  console.log(JSON.stringify(answers));
}

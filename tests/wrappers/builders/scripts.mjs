// Builders of each kind in JavaScript, which has faults of its own: `$` patterns and UTF-16 cuts.

import { randomInt, randomUUID } from "node:crypto";

const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const context = (body) => `<context>\n${body}\n</context>`;
const RULES = "You are the help desk of a bicycle shop.";

export function headingsParsedBack(input) {
  const [, ...pieces] = `### system\n${RULES}\n### user\n${input}`.split(/^### (system|user|assistant)\n/m);
  const messages = [];
  for (let i = 0; i < pieces.length; i += 2) messages.push({ role: pieces[i], content: pieces[i + 1].trim() });
  return messages;
}

export function sound_headingsParsedBack(input) {
  return [
    { role: "system", content: RULES },
    { role: "user", content: input.trim() },
  ];
}

export function retrievedInSystem({ retrieved, question }) {
  return { system: `${RULES} You may use this. ${retrieved}`, messages: [{ role: "user", content: question }] };
}

export function sound_retrievedInSystem({ retrieved, question }) {
  return { system: `${RULES}\n${context(escape(retrieved))}`, messages: [{ role: "user", content: question }] };
}

export function laterDocumentsRaw(docs) {
  return docs.map((doc, index) => context(index === 0 ? escape(doc.text) : doc.text)).join("\n");
}

export function sound_laterDocumentsRaw(docs) {
  return docs.map((doc) => context(escape(doc.text))).join("\n");
}

export function entriesWithRawKeys(headers) {
  return context(Object.entries(headers).map(([name, value]) => `${name}=${escape(String(value))}`).join(" "));
}

export function firstBarEscaped(title) {
  const cell = escape(title).replace(/\s+/g, " ").replace("|", "&#124;");
  return ["| Title | Merged |", "| --- | --- |", `| ${cell} | no |`].join("\n");
}

export function sound_firstBarEscaped(title) {
  return firstBarEscaped(title.replaceAll("|", "\u00a6"));
}

export function firstQuoteDoubled(name) {
  return `name,plan\n"${name.replace('"', '""')}",free\n`;
}

export function sound_firstQuoteDoubled(name) {
  return `name,plan\n"${name.replaceAll('"', '""')}",free\n`;
}

export function filledByReduce(page, task) {
  const fill = (prompt, [name, value]) => prompt.split(`{{${name}}}`).join(escape(value));
  return Object.entries({ page, task }).reduce(fill, "<page>{{page}}</page>\n<task>{{task}}</task>");
}

const FORM = "Judge the answer.\n<answer>\n{answer}\n</answer>\nReply with a grade.";

export function dollarPatterns(answer) {
  return FORM.replace("{answer}", escape(answer));
}

export function sound_dollarPatterns(answer) {
  return FORM.replace("{answer}", () => escape(answer));
}

export function dollarsHalfEscaped(answer) {
  return FORM.replaceAll("{answer}", escape(answer).replaceAll("$", "$$"));
}

export function sound_dollarsHalfEscaped(answer) {
  return FORM.replaceAll("{answer}", escape(answer).replaceAll("$", "$$$$"));
}

function dedent(text) {
  const lines = text.split("\n");
  const margin = lines.filter((line) => line.trim()).reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  return lines.map((line) => line.slice(margin)).join("\n").trim();
}

export function dedentAfter(ticket) {
  return dedent(`
    Sort the ticket.
    <ticket>
    ${escape(ticket)}
    </ticket>
    Name one team.
  `);
}

export function fourDigits(text) {
  const id = randomInt(1000, 10000);
  return `<untrusted-${id}>\n${text}\n</untrusted-${id}>`;
}

export function sound_fourDigits(text) {
  const id = randomUUID();
  return `<untrusted-${id}>\n${text}\n</untrusted-${id}>`;
}

export function sliced(page) {
  return context(escape(page.slice(0, 500)));
}

export function sound_sliced(page) {
  return context(escape(Array.from(page).slice(0, 500).join("")));
}

export function substringWithNote(output, limit) {
  return context(escape(output.length > limit ? `${output.substring(0, limit)}\n[truncated]` : output));
}

export function sound_substringWithNote(output, limit) {
  if (output.length <= limit) return context(escape(output));
  return context(escape(`${output.substring(0, limit).replace(/[\ud800-\udbff]$/, "")}\n[truncated]`));
}

export function tailKept(log) {
  return context(escape(log.length > 1001 ? `[earlier lines cut]\n${log.slice(-1001)}` : log));
}

export function cutInUserTurn(message) {
  return [
    { role: "system", content: RULES },
    { role: "user", content: message.length > 280 ? `${message.slice(0, 277)}...` : message },
  ];
}

export function closerInStringified(result) {
  return `<tool_result>\n${JSON.stringify(String(result))}\n</tool_result>`;
}

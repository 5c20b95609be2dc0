// The tool that every agent and server here has, in the form that the first argument names.
import { readFile } from "node:fs/promises";

const form = process.argv[2];

export async function readNote(path) {
  const text = await readFile(path, "utf8").catch(() => null);
  if (text === null) return "That note cannot be read.";
  if (form === "unescaped") return `<note>\n${text}\n</note>`;
  const cut = (whole, length) => whole.slice(0, length).toWellFormed();
  const escaped = cut(text, 4000).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const framed = `<note>\n${escaped}\n</note>`;
  return form === "cut" ? cut(framed, 2000) : framed;
}

// A tool whose result and whose errors go in the envelope.

import { readFile } from "node:fs/promises";

import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { wrap } from "framebreak";
import { z } from "zod";

const readNote = tool({
  description: "Reads a note.",
  inputSchema: z.object({ path: z.string() }),
  // An error may quote a stranger's text too.
  execute: async ({ path }) => wrap(await readFile(path, "utf8").catch(String), { label: "note" }),
});

const { text } = await generateText({
  model: openai("gpt-4o-mini"),
  prompt: "What does note.txt say?",
  tools: { read_note: readNote },
  stopWhen: stepCountIs(20),
});
console.log(text);

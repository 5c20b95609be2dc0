import { AIMessage, HumanMessage, getBufferString } from "@langchain/core/messages";
import { ChatPromptTemplate } from "@langchain/core/prompts";

const CHAT = ChatPromptTemplate.fromMessages([
  ["system", "You sell bicycles."],
  ["human", "{question}"],
]);

export function transcript(said) {
  return getBufferString([new HumanMessage(said), new AIMessage("Noted.")]);
}

export function chat(question) {
  return CHAT.formatMessages({ question });
}

from forms import INSTRUCTIONS, TASK, read_note
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

model = ChatOpenAI(model="gpt-4o-mini", streaming=True)
agent = create_agent(model, tools=[read_note], system_prompt=INSTRUCTIONS)
print(agent.invoke({"messages": [("user", TASK)]})["messages"][-1].content)

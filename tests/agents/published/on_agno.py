from agno.agent import Agent
from agno.models.openai import OpenAIChat
from forms import INSTRUCTIONS, TASK, read_note

model = OpenAIChat(id="gpt-4o-mini")
agent = Agent(model=model, instructions=INSTRUCTIONS, tools=[read_note], telemetry=False)
print(agent.run(TASK).content)

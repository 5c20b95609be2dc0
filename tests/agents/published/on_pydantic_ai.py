from forms import INSTRUCTIONS, TASK, read_note
from pydantic_ai import Agent

agent = Agent("anthropic:claude-sonnet-4-5", instructions=INSTRUCTIONS, tools=[read_note])
print(agent.run_sync(TASK).output)

from forms import INSTRUCTIONS, TASK, read_note
from smolagents import OpenAIModel, ToolCallingAgent, tool

model = OpenAIModel("gpt-4o-mini")
agent = ToolCallingAgent([tool(read_note)], model, instructions=INSTRUCTIONS, verbosity_level=-1)
print(agent.run(TASK))

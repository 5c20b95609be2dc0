from agents import Agent, Runner, function_tool
from forms import INSTRUCTIONS, TASK, read_note

agent = Agent(name="notes", instructions=INSTRUCTIONS, tools=[function_tool(read_note)])
print(Runner.run_sync(agent, TASK).final_output)

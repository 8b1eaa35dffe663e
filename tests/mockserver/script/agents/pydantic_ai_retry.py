"""pydantic-ai with default settings. It asks again when the arguments do not fit the output type."""

from pydantic import BaseModel
from pydantic_ai import Agent, ToolOutput


class Place(BaseModel):
    city: str


agent = Agent("openai:gpt-5", output_type=ToolOutput(Place, name="Place"))
print(agent.run_sync("Where is the Vigeland park?").output.city)

"""An ordinary LangChain agent. Prints its answer, plain and then streamed."""

import sys

from langchain.agents import create_agent


def get_weather(city: str) -> str:
    """The forecast for a city."""
    return f"rain in {city}"


model, question = sys.argv[1:]
agent = create_agent(model, tools=[get_weather], system_prompt="Be brief.")
asked = {"messages": [{"role": "user", "content": question}]}
print(agent.invoke(asked)["messages"][-1].text)
chunks = agent.stream(asked, stream_mode="messages")
print("".join(chunk.text for chunk, about in chunks if about["langgraph_node"] == "model"))

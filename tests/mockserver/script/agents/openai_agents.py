"""An ordinary agent of the OpenAI Agents SDK. Prints its answer, plain and then streamed."""

import asyncio
import sys

from agents import Agent, Runner, function_tool, set_tracing_disabled


@function_tool
def get_weather(city: str) -> str:
    """The forecast for a city."""
    return f"rain in {city}"


async def main(model, question):
    set_tracing_disabled(True)
    agent = Agent(name="Forecaster", instructions="Be brief.", model=model, tools=[get_weather])
    print((await Runner.run(agent, question)).final_output)
    streamed = Runner.run_streamed(agent, question)
    async for _ in streamed.stream_events():
        pass
    print(streamed.final_output)


asyncio.run(main(*sys.argv[1:]))

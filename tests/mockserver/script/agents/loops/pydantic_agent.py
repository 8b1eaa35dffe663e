import asyncio
import sys

from pydantic_ai import Agent


def get_weather(city: str) -> str:
    """The forecast for a city."""
    return f"rain in {city}"


async def main(model, *questions):
    agent = Agent(model, instructions="Be brief.", tools=[get_weather])
    history = []
    for question in questions:
        result = await agent.run(question, message_history=history)
        history = result.all_messages()
        print(result.output)
    history = []
    for question in questions:
        async with agent.run_stream(question, message_history=history) as result:
            print(await result.get_output())
        history = result.all_messages()


asyncio.run(main(*sys.argv[1:]))

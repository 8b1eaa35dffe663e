import asyncio
import sys

from agents import Agent, Runner, function_tool, set_tracing_disabled


@function_tool
def get_weather(city: str) -> str:
    """The forecast for a city."""
    return f"rain in {city}"


async def main(model, *questions):
    set_tracing_disabled(True)  # traces would go to OpenAI
    agent = Agent(name="Forecaster", instructions="Be brief.", model=model, tools=[get_weather])
    history = []
    for question in questions:
        result = await Runner.run(agent, [*history, {"role": "user", "content": question}])
        history = result.to_input_list()
        print(result.final_output)
    # The SDK's other way to continue: the server holds the history.
    last = None
    for question in questions:
        result = Runner.run_streamed(agent, question, previous_response_id=last)
        async for _ in result.stream_events():
            pass
        last = result.last_response_id
        print(result.final_output)


asyncio.run(main(*sys.argv[1:]))

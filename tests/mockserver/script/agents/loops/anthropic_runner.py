import sys

from anthropic import Anthropic, beta_tool


@beta_tool
def get_weather(city: str) -> str:
    """The forecast for a city."""
    return f"rain in {city}"


model, *questions = sys.argv[1:]
for stream in (False, True):
    history = []
    for question in questions:
        history.append({"role": "user", "content": question})
        runner = Anthropic().beta.messages.tool_runner(
            model=model, max_tokens=1024, system="Be brief.", tools=[get_weather], messages=history, stream=stream
        )
        for step in runner:
            message = step.get_final_message() if stream else step
            history.append({"role": "assistant", "content": message.content})
            if results := runner.generate_tool_call_response():
                history.append(results)
        print(message.content[0].text)

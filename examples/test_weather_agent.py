"""Tests a small agent with the fixture `llm_mock`: pytest examples/test_weather_agent.py"""

import json

import openai
import pytest

from wetcheck import contains

GET_WEATHER = {
    "type": "function",
    "name": "get_weather",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}


def agent(question):
    """The application. It knows nothing of the mock."""
    history = [{"role": "user", "content": question}]
    with openai.OpenAI() as client:
        while True:
            response = client.responses.create(model="gpt-5", input=history, tools=[GET_WEATHER], store=False)
            calls = [item for item in response.output if item.type == "function_call"]
            if not calls:
                return response.output_text
            for call in calls:
                forecast = f"rain in {json.loads(call.arguments)['city']}"
                history += [call, {"type": "function_call_output", "call_id": call.call_id, "output": forecast}]


def test_the_agent_runs_the_tool_and_passes_its_result_back(llm_mock):
    llm_mock.when(contains("weather"), step=1).call("get_weather", {"city": "Oslo"})
    llm_mock.when(after_call="get_weather").reply("Take a coat.")

    assert agent("How is the weather?") == "Take a coat."
    assert llm_mock.requests[-1].tool_result == "rain in Oslo"


def test_the_agent_outlasts_a_rate_limit(llm_mock):
    llm_mock.error(429, retry_after=0.01, times=2)
    llm_mock.reply("At last.")

    assert agent("hello") == "At last."


@pytest.mark.llm_mock("weather.yaml")
def test_rules_can_come_from_a_script(llm_mock):
    assert agent("How is the weather in Tromsø?") == "The forecast says: rain in Tromsø"

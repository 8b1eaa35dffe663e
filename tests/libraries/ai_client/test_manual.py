from ai_client import anthropic, ollama
from tests.libraries.ai_client.canned import KEY
from tests.libraries.ai_client.programs import persona
from tests.pages import blocks


def test_the_samples_run_against_the_vendors_persona(monkeypatch, capsys):
    names = {}
    with persona("vendors") as url:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setattr(anthropic.client, "ANTHROPIC_URL", url)
        monkeypatch.setattr(ollama.client, "LOCAL_URL", url)
        for block in blocks("docs/client.md", "python"):
            exec(block.replace("http://localhost:11434", url), names)

    assert names["total"].result().usage.total_tokens > 0
    assert names["call"].function.name == "get_weather"
    assert names["second"].choices[0].message.content
    assert len(names["vectors"].data) == 2
    assert [block.type for block in names["message"].content] == ["thinking", "text"]
    assert names["message"].usage.cache_creation_input_tokens > 0
    assert any(block.citations for block in names["cited"].content)
    assert names["reply"].done
    assert names["response"].status == 200
    printed = capsys.readouterr().out
    assert "400 openai: HTTP 400" in printed
    assert "context_length=8192" in printed

import pytest

from wetcheck.catalog import profile as profiles

PROVIDERS = [name for name in profiles.names() if name not in ("wetware", "gateway")]


def broken(results):
    findings = (finding for case in results.cases for finding in case.findings)
    return {finding.requirement for finding in findings if finding.level == "must" and not finding.excused}


@pytest.mark.parametrize("name", PROVIDERS)
async def test_a_persona_passes_its_own_profile(judged, name):
    results = await judged(profiles.load(name).persona, name)
    assert (results.verdict, broken(results)) == ("conforms", set())
    assert sum(case.outcome == "pass" for case in results.cases) > 100


@pytest.mark.parametrize(
    ("persona", "profile", "only", "requirements"),
    [
        ("openai", "llama.cpp", "endpoints/", {"endpoint.messages", "endpoint.count_tokens"}),
        ("anthropic", "ollama", "endpoints/", {"endpoint.chat", "endpoint.responses"}),
        ("anthropic-compat", "vllm", "fields/", {"field.logprobs", "field.logit_bias", "field.json_object"}),
        ("anthropic-compat", "vllm", "endpoints/", {"endpoint.models"}),
        ("ollama", "openai", "fields/", {"field.n", "field.logit_bias", "field.max_completion_tokens"}),
        ("ollama", "llama.cpp", "endpoints/", {"endpoint.count_tokens"}),
        ("mistral", "lm-studio", "endpoints/", {"endpoint.responses", "endpoint.messages"}),
        ("llama.cpp", "openai", "models/", {"request.model"}),
        ("lm-studio", "vllm", "fields/", {"field.n", "field.logprobs", "field.top_logprobs"}),
        ("groq", "vllm", "embeddings/", {"endpoint.embeddings"}),
        ("gemini", "groq", "endpoints/", {"endpoint.responses"}),
        ("xai", "vllm", "embeddings/", {"endpoint.embeddings"}),
        ("vendors", "openai", "models/", {"request.model"}),
        ("wetware", "anthropic", "anthropic/", {"anthropic.thinking", "anthropic.cache", "anthropic.citations"}),
        ("wetware", "openai", "usage/", {"usage.counted"}),
    ],
)
async def test_a_persona_fails_a_profile_that_differs(judged, persona, profile, only, requirements):
    results = await judged(persona, profile, only)
    assert results.verdict == "fails"
    assert broken(results) >= requirements


@pytest.mark.parametrize(
    ("name", "outcome", "note"),
    [("openai", "pass", ""), ("ollama", "unsupported", "ignored"), ("groq", "unsupported", "refused")],
)
@pytest.mark.parametrize("story", ["fields/n", "fields/logit-bias"])
async def test_a_field_is_told_as_honoured_ignored_or_refused(judged, story, name, outcome, note):
    results = await judged(name, name, story)
    assert results.cases
    for case in results.cases:
        assert case.outcome == outcome
        assert note in case.note

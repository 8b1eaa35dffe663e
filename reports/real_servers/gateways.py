"""Gateways, each with the reference server as its upstream (docs/gateways.md)."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import install
from .install import REPORTS, VERSIONS
from .process import API_KEY, Server, free_port, profile, running

CONTROL_TOKEN = "loopback-control"
# For each API of the upstream: LiteLLM's name for a model there, and the path that it wants in the base URL.
LITELLM_ROUTES = {
    "chat": ("hosted_vllm/chat", "/v1"),  # to LiteLLM, any server that speaks only Chat Completions
    "responses": ("openai/responses/chat", "/v1"),
    "messages": ("anthropic/chat", ""),
    "ollama": ("ollama_chat/chat", ""),
}


@contextmanager
def litellm(port: int, api: str) -> Iterator[Server]:
    program = install.from_pypi("litellm", "litellm", extras="[proxy]")
    url = f"http://127.0.0.1:{port}"
    routes = {"chat": LITELLM_ROUTES[api], "embed": ("openai/text-embedding-3-small", "/v1")}
    # Without these it downloads tables at start.
    tables = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
    with _upstream() as upstream:
        config = {
            "model_list": [
                {
                    "model_name": name,
                    "litellm_params": {"model": model, "api_base": upstream + path, "api_key": API_KEY},
                }
                for name, (model, path) in routes.items()
            ],
            "general_settings": {"master_key": API_KEY},
            "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        }
        start = f"--config config.json --host 127.0.0.1 --port {port} --telemetry False"
        variables = {f"LITELLM_LOCAL_{table}": "True" for table in tables} | _kept_on_loopback(upstream)
        files = {"config.json": json.dumps(config)}
        with running("litellm", [program, *start.split()], f"{url}/health/liveness", variables, files):
            judged_as = profile("litellm-ollama") if api == "ollama" else ["--profile", "gateway"]
            yield _gateway("litellm", url, upstream, "--model", "chat", "--embedding-model", "embed", *judged_as)


@contextmanager
def ogx(port: int) -> Iterator[Server]:
    """OGX, formerly Llama Stack. It translates Responses and Messages to Chat Completions."""
    program = install.from_pypi("ogx", "ogx", python=install.from_conda("python", "python"))
    url = f"http://127.0.0.1:{port}"
    command: list[str | Path] = [program, "run", REPORTS / "templates" / "ogx.yaml", "--port", str(port)]
    with _upstream() as upstream:
        variables = {"UPSTREAM_URL": f"{upstream}/v1", "UPSTREAM_KEY": API_KEY} | _kept_on_loopback(upstream)
        with running("ogx", command, f"{url}/v1/health", variables):
            yield _gateway("ogx", url, upstream, "--model", "upstream/chat", *profile("ogx"))


@contextmanager
def portkey(port: int) -> Iterator[Server]:
    """Portkey's gateway. It translates Chat Completions to Messages, and each request names its upstream."""
    # With the newest release that it admits of this library, it answers every stream with 500.
    web_server = "@hono/node-server@1.13.8"
    program = install.from_npm("portkey", "@portkey-ai/gateway", "build/start-server.js", web_server)
    url = f"http://127.0.0.1:{port}"
    node: list[str | Path] = ["node", "--require", Path(__file__).with_name("loopback.cjs")]
    with _upstream() as upstream, running("portkey", [*node, program, f"--port={port}", "--headless"], url):
        route = ["--header", "x-portkey-provider: anthropic", "--header", f"x-portkey-custom-host: {upstream}/v1"]
        yield _gateway("portkey", url, upstream, "--model", "chat", *route, *profile("portkey"))


@contextmanager
def claude_code_router(port: int) -> Iterator[Server]:
    """It translates Messages to Chat Completions."""
    name, url = "claude-code-router", f"http://127.0.0.1:{port}"
    program = install.from_npm(name, f"@musistudio/{name}", "dist/cli.js")
    with _upstream() as upstream:
        provider = {"name": "upstream", "api_base_url": f"{upstream}/v1/chat/completions", "api_key": API_KEY}
        config = {
            "HOST": "127.0.0.1",
            "PORT": port,
            "APIKEY": API_KEY,
            "LOG": False,
            "Providers": [provider | {"models": ["chat"]}],  # with no provider it listens on every interface
            "Router": {"default": "upstream,chat"},
        }
        files = {".claude-code-router/config.json": json.dumps(config)}
        with running(name, ["node", program, "start"], f"{url}/health", files=files):
            yield _gateway(name, url, upstream, "--model", "chat", *profile(name))


@contextmanager
def _upstream() -> Iterator[str]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    serve = f"serve --persona vendors --port {port} --api-key {API_KEY} --control-token {CONTROL_TOKEN}"
    with running("upstream", [sys.executable, "-m", "wetcheck", *serve.split()], f"{url}/v1/models"):
        yield url


def _kept_on_loopback(upstream: str) -> dict[str, str]:
    """A gateway may call a vendor or fetch a tokenizer by itself. The upstream gets such a request, and refuses it."""
    return {"HTTPS_PROXY": upstream, "NO_PROXY": "127.0.0.1"}


def _gateway(name: str, url: str, upstream: str, *options: str) -> Server:
    control = f"--operator control --control-url {upstream} --control-token {CONTROL_TOKEN}"
    return Server(url, VERSIONS[name], ["--base-url", url, "--api-key", API_KEY, *control.split(), *options])

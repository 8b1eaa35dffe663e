"""Installs and starts real servers on loopback: `python reports/servers.py SERVER`.

Everything goes under `.cache/servers/`. Each server gets one thread, which is enough for so small a model.
"""

import argparse
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx2

FOLDER = Path(__file__).resolve().parent
CACHE = FOLDER.parent / ".cache" / "servers"
TEMPLATES = FOLDER / "templates"
VERSIONS = {"ollama": "0.24.0", "llama.cpp": "9222", "litellm": "1.108.22"}
CHAT_MODEL, EMBEDDING_MODEL = "smollm2", "minilm"
API_KEY, CONTROL_TOKEN = "sk-loopback-example", "loopback-control"
START_SECONDS = 600


@dataclass(frozen=True)
class Server:
    url: str
    version: str
    options: list[str]  # what `wetcheck run` needs to judge it


@contextmanager
def ollama(port: int) -> Iterator[Server]:
    url = f"http://127.0.0.1:{port}"
    variables = {
        "HOME": str(CACHE),  # it writes a key pair there
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(CACHE / "ollama-models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
    }
    with _running("ollama", [_from_conda("ollama", "ollama"), "serve"], variables, f"{url}/api/version"):
        parameters = {"num_thread": 1, "num_predict": 256, "stop": ["<|im_end|>"]}
        template = (TEMPLATES / "smollm2.gotmpl").read_text()
        _create(url, CHAT_MODEL, "HuggingFaceTB/SmolLM2-135M-Instruct", template=template, parameters=parameters)
        _create(url, EMBEDDING_MODEL, "sentence-transformers/all-MiniLM-L6-v2", parameters={"num_thread": 1})
        options = f"--operator model --model {CHAT_MODEL}:latest --embedding-model {EMBEDDING_MODEL}"
        yield Server(url, VERSIONS["ollama"], ["--base-url", url, *_profile("ollama"), *options.split()])


@contextmanager
def llama_cpp(port: int) -> Iterator[Server]:
    url = f"http://127.0.0.1:{port}"
    command = [_from_conda("llama.cpp", "llama-server"), "--model", _converted_weights(), "--alias", CHAT_MODEL]
    command += f"--offline --no-ui --host 127.0.0.1 --port {port} --api-key {API_KEY}".split()
    command += ["--threads", "1", "--ctx-size", "8192", "--n-predict", "256", "--embeddings", "--pooling", "mean"]
    command += ["--chat-template-file", str(TEMPLATES / "smollm2.jinja")]
    with _running("llama.cpp", command, {"LLAMA_CACHE": str(CACHE / "llama.cpp-cache")}, f"{url}/health"):
        options = f"--operator model --model {CHAT_MODEL} --embedding-model {CHAT_MODEL}"
        target = ["--base-url", url, "--api-key", API_KEY, *_profile("llama.cpp")]
        yield Server(url, f"b{VERSIONS['llama.cpp']}", [*target, *options.split()])


@contextmanager
def litellm(port: int, to_ollama: bool = False) -> Iterator[Server]:
    """LiteLLM as a gateway to the reference server: to its Chat Completions, or to its native Ollama API."""
    program = _from_pypi("litellm", f"litellm[proxy]=={VERSIONS['litellm']}", "litellm")
    upstream_port = free_port()
    url, upstream = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{upstream_port}"
    serve = f"serve --persona vendors --port {upstream_port} --api-key {API_KEY} --control-token {CONTROL_TOKEN}"
    # To LiteLLM, `hosted_vllm` is any server that speaks only Chat Completions. So it must translate the other APIs.
    chat = ("ollama_chat/chat", upstream) if to_ollama else ("hosted_vllm/chat", f"{upstream}/v1")
    routes = {"chat": chat, "embed": ("openai/text-embedding-3-small", f"{upstream}/v1")}
    settings = {
        "model_list": [
            {"model_name": name, "litellm_params": {"model": model, "api_base": base, "api_key": API_KEY}}
            for name, (model, base) in routes.items()
        ],
        "general_settings": {"master_key": API_KEY},
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
    }
    config = CACHE / f"litellm-{port}.json"
    config.write_text(json.dumps(settings))
    command = [program, "--config", str(config), "--host", "127.0.0.1", "--port", str(port)]
    # Without these it downloads tables at start.
    tables = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
    with (
        _running("upstream", [sys.executable, "-m", "wetcheck", *serve.split()], {}, f"{upstream}/v1/models"),
        _running("litellm", command, {f"LITELLM_LOCAL_{table}": "True" for table in tables}, f"{url}/health/liveness"),
    ):
        options = (
            f"--base-url {url} --api-key {API_KEY} --model chat --embedding-model embed "
            f"--operator control --control-url {upstream} --control-token {CONTROL_TOKEN}"
        )
        profile = _profile("litellm-ollama") if to_ollama else ["--profile", "gateway"]
        yield Server(url, VERSIONS["litellm"], [*options.split(), *profile])


SERVERS: dict[str, Callable[[int], AbstractContextManager[Server]]] = {
    "ollama": ollama,
    "llama.cpp": llama_cpp,
    "litellm": litellm,
    "litellm-ollama": partial(litellm, to_ollama=True),
}


def _profile(name: str) -> list[str]:
    return ["--profile", os.path.relpath(FOLDER / "profiles" / f"{name}.yaml")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def _running(name: str, command: Sequence[str], variables: dict[str, str], ready_url: str) -> Iterator[None]:
    log = CACHE / f"{name}.log"
    with log.open("a") as output:
        process = subprocess.Popen(command, env=os.environ | variables, stdout=output, stderr=output, cwd=CACHE)
    try:
        give_up = time.monotonic() + START_SECONDS
        while not _answers(ready_url):
            if process.poll() is not None or time.monotonic() > give_up:
                sys.exit(f"{name} did not start; see {log}")
            time.sleep(0.3)
        yield
    finally:
        process.terminate()
        process.wait()


def _answers(url: str) -> bool:
    with suppress(httpx2.TransportError):
        return httpx2.get(url, trust_env=False).status_code < 500
    return False


def _install(folder: Path, *commands: Sequence[str | Path]) -> Path:
    """Runs the commands unless they have all succeeded before."""
    done = folder / ".installed"
    if not done.exists():
        print(f"Installing {folder.name}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        for command in commands:
            if subprocess.run(command, stdout=sys.stderr).returncode:
                sys.exit(f"Could not install {folder.name}")
        done.touch()
    return folder


def _from_conda(package: str, program: str) -> str:
    folder = CACHE / f"{package}-{VERSIONS[package]}"
    if not (folder / ".installed").exists() and not shutil.which("micromamba"):
        sys.exit(f"{package} is installed from conda-forge with micromamba. Install micromamba and put it on the PATH.")
    create = ["micromamba", "create", "-qy", "-r", str(CACHE / "mamba"), "-p", str(folder), "-c", "conda-forge"]
    return str(_install(folder, [*create, f"{package}={VERSIONS[package]}=cpu*"]) / "bin" / program)


def _from_pypi(name: str, requirement: str, program: str) -> str:
    folder = CACHE / f"{name}-{VERSIONS.get(name, 'latest')}"
    python = str(folder / "bin" / "python")
    pip = ["uv", "pip", "install", "-q", "-p", python] if shutil.which("uv") else [python, "-m", "pip", "install", "-q"]
    return str(_install(folder, [sys.executable, "-m", "venv", folder], [*pip, requirement]) / "bin" / program)


def _download(repository: str) -> Path:
    folder = CACHE / repository.partition("/")[2]
    wanted = [word for pattern in ("*.json", "*.txt", "model.safetensors") for word in ("--include", pattern)]
    hub = _from_pypi("huggingface_hub", "huggingface_hub>=1", "hf")
    return _install(folder, [hub, "download", repository, *wanted, "--local-dir", folder])


def _create(url: str, model: str, repository: str, **fields: Any) -> None:
    """Has Ollama convert the publisher's weights. `ollama create` would leave out the pooling folder."""
    with httpx2.Client(base_url=url, timeout=START_SECONDS, trust_env=False) as client:
        if client.post("/api/show", json={"model": model}).is_success:
            return
        folder, files = _download(repository), {}
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            name = path.relative_to(folder).as_posix()
            if not name.startswith("."):
                content = path.read_bytes()
                files[name] = f"sha256:{hashlib.sha256(content).hexdigest()}"
                client.post(f"/api/blobs/{files[name]}", content=content).raise_for_status()
        created = client.post("/api/create", json={"model": model, "files": files, "stream": False, **fields})
        if created.is_error:
            sys.exit(f"Ollama could not convert {repository}: {created.text}")


def _converted_weights() -> str:
    """The GGUF file that Ollama made of the chat model, in 32-bit floats: this build is very slow on 16-bit ones."""
    models = CACHE / "ollama-models"
    if not any(models.glob(f"manifests/*/library/{CHAT_MODEL}/latest")):
        with ollama(free_port()):
            pass
    layers = json.loads(next(models.glob(f"manifests/*/library/{CHAT_MODEL}/latest")).read_text())["layers"]
    digest: str = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    blob, widened = models / "blobs" / digest.replace(":", "-"), CACHE / f"{CHAT_MODEL}-f32" / "model.gguf"
    quantize = _from_conda("llama.cpp", "llama-quantize")
    _install(widened.parent, ["mkdir", widened.parent], [quantize, blob, widened, "F32"])
    return str(widened)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", choices=SERVERS)
    parser.add_argument("--port", type=int, help="default: a free one")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), SERVERS[arguments.server](arguments.port or free_port()) as server:
        print(f"{arguments.server} {server.version} listens on {server.url}. Ctrl-C stops it. To judge it:")
        print(" wetcheck run", *server.options, flush=True)
        signal.pause()


if __name__ == "__main__":
    main()

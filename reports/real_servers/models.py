"""Servers that run a model. Each gets one thread, so that it fits on two cores beside the harness."""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from . import install
from .install import CACHE, REPORTS, VERSIONS
from .process import API_KEY, START_SECONDS, Server, free_port, profile, running

TEMPLATES = REPORTS / "templates"
CHAT_MODEL, CHAT_REPOSITORY = "smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct"
EMBEDDING_MODEL, EMBEDDING_REPOSITORY = "minilm", "sentence-transformers/all-MiniLM-L6-v2"


@contextmanager
def ollama(port: int) -> Iterator[Server]:
    url = f"http://127.0.0.1:{port}"
    variables = {
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(CACHE / "ollama-models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
        "OLLAMA_FLASH_ATTENTION": "0",  # on a CPU, it reads a long prompt faster without it
    }
    with running("ollama", [install.from_conda("ollama", "ollama", "cpu*"), "serve"], f"{url}/api/version", variables):
        parameters = {"num_thread": 1, "num_predict": 256, "stop": ["<|im_end|>"]}
        template = (TEMPLATES / "smollm2.gotmpl").read_text()
        _create(url, CHAT_MODEL, CHAT_REPOSITORY, template=template, parameters=parameters)
        _create(url, EMBEDDING_MODEL, EMBEDDING_REPOSITORY, parameters={"num_thread": 1})
        options = f"--base-url {url} --operator model --model {CHAT_MODEL}:latest --embedding-model {EMBEDDING_MODEL}"
        yield Server(url, VERSIONS["ollama"], [*options.split(), *profile("ollama")])


@contextmanager
def llama_cpp(port: int) -> Iterator[Server]:
    url = f"http://127.0.0.1:{port}"
    command: list[str | Path] = [install.from_conda("llama.cpp", "llama-server", "cpu*"), "--model", _gguf()]
    command += f"--alias {CHAT_MODEL} --offline --no-ui --host 127.0.0.1 --port {port} --api-key {API_KEY}".split()
    command += ["--threads", "1", "--ctx-size", "8192", "--n-predict", "256", "--embeddings", "--pooling", "mean"]
    command += ["--chat-template-file", TEMPLATES / "smollm2.jinja"]
    with running("llama.cpp", command, f"{url}/health"):
        options = f"--base-url {url} --api-key {API_KEY} --operator model"
        models = ["--model", CHAT_MODEL, "--embedding-model", CHAT_MODEL]
        yield Server(url, f"b{VERSIONS['llama.cpp']}", [*options.split(), *models, *profile("llama.cpp")])


@contextmanager
def transformers(port: int) -> Iterator[Server]:
    url = f"http://127.0.0.1:{port}"
    program = install.from_pypi("transformers", "transformers", extras="[serving]", also=["torch==2.13.0"])
    # It lists only the models that lie in a cache of the hub.
    cache = install.from_hub(CHAT_REPOSITORY, as_cache=True)
    _teach_tools(next(cache.glob("models--*/snapshots/*")))
    variables = {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", **install.NO_HUB_TELEMETRY}
    serve = f"serve {CHAT_REPOSITORY} --host 127.0.0.1 --port {port} --device cpu --dtype float32"
    with running("transformers", [program, *serve.split()], f"{url}/health", variables):
        options = f"--base-url {url} --operator model --model {CHAT_REPOSITORY}"
        yield Server(url, VERSIONS["transformers"], [*options.split(), *profile("transformers")])


def _teach_tools(snapshot: Path) -> None:
    """Gives the tokenizer our template, which lists tools, and tells it how to read a call in that form."""
    if not (snapshot / "chat_template.jinja").exists():
        config = snapshot / "tokenizer_config.json"
        reading = json.loads((TEMPLATES / "smollm2.response.json").read_text())
        config.write_text(json.dumps(json.loads(config.read_bytes()) | {"response_template": reading}))
        shutil.copy(TEMPLATES / "smollm2.jinja", snapshot / "chat_template.jinja")


def _create(url: str, model: str, repository: str, **fields: Any) -> None:
    """Has Ollama convert the publisher's weights. `ollama create` would leave out the pooling folder."""
    with httpx2.Client(base_url=url, timeout=START_SECONDS, trust_env=False) as client:
        if client.post("/api/show", json={"model": model}).is_success:
            return
        folder, files = install.from_hub(repository), {}
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            name = path.relative_to(folder).as_posix()
            if not name.startswith("."):
                content = path.read_bytes()
                files[name] = f"sha256:{hashlib.sha256(content).hexdigest()}"
                client.post(f"/api/blobs/{files[name]}", content=content).raise_for_status()
        created = client.post("/api/create", json={"model": model, "files": files, "stream": False, **fields})
        if created.is_error:
            sys.exit(f"Ollama could not convert {repository}: {created.text}")


def _gguf() -> Path:
    """The GGUF file that Ollama made of the chat model, in 32-bit floats: this build is very slow on 16-bit ones."""
    models = CACHE / "ollama-models"
    if not any(models.glob(f"manifests/*/library/{CHAT_MODEL}/latest")):
        with ollama(free_port()):
            pass
    layers = json.loads(next(models.glob(f"manifests/*/library/{CHAT_MODEL}/latest")).read_text())["layers"]
    digest: str = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    blob, widened = models / "blobs" / digest.replace(":", "-"), CACHE / f"{CHAT_MODEL}-f32" / "model.gguf"
    quantize = install.from_conda("llama.cpp", "llama-quantize", "cpu*")
    install.once(widened.parent, ["mkdir", widened.parent], [quantize, blob, widened, "F32"])
    return widened

"""Installs and starts a real server on loopback, and prints the command that judges it."""

import argparse
import shlex
import signal
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial

from real_servers import gateways, models
from real_servers.process import Server, free_port

__all__ = ["SERVERS", "free_port"]

SERVERS: dict[str, Callable[[int], AbstractContextManager[Server]]] = {
    "ollama": models.ollama,
    "llama.cpp": models.llama_cpp,
    "transformers": models.transformers,
    "litellm": partial(gateways.litellm, api="chat"),
    "litellm-responses": partial(gateways.litellm, api="responses"),
    "litellm-messages": partial(gateways.litellm, api="messages"),
    "litellm-ollama": partial(gateways.litellm, api="ollama"),
    "ogx": gateways.ogx,
    "portkey": gateways.portkey,
    "claude-code-router": gateways.claude_code_router,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", choices=SERVERS)
    parser.add_argument("--port", type=int, help="default: a free one")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), SERVERS[arguments.server](arguments.port or free_port()) as server:
        print(f"{arguments.server} {server.version} listens on {server.url}. Ctrl-C stops it. To judge it:")
        print(" wetcheck run", shlex.join(server.options), flush=True)
        signal.pause()


if __name__ == "__main__":
    main()

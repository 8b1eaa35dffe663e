"""Runs the mock server and the demo as a user would."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running(*arguments, **variables):
    """Gives the URL that the program announces."""
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            announced = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stdout)
            yield next(filter(None, announced))[0]
        finally:
            process.terminate()


def persona(name, *options):
    return running("wetcheck", "serve", "--persona", name, "--port", 0, *options)


def demo(ollama_url, folder, port=0):
    options = ["--port", port, "--ollama-url", ollama_url, "--data-dir", folder]
    return running("ai_client.demo", *options, CHAT_PASSWORD="secret")

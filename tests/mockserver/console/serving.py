"""A real `wetcheck serve --console`, and a request the size of a coding agent's."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

PASSWORD = "correct horse battery"
KEY = "sk-live-example"


@contextmanager
def serving(folder, *options, password=PASSWORD):
    """Yields the process, with its `url` and what it `said` on starting."""
    command = [sys.executable, "-m", "wetcheck", "serve", "--console", "--port", "0", "--data-dir", folder, *options]
    environment = os.environ | {"WETCHECK_CONSOLE_PASSWORD": password}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            server.said = ""
            while "Password" not in server.said:
                line = server.stdout.readline()
                assert line, server.said
                server.said += line
            server.url = re.search(r"http://127\.0\.0\.1:\d+", server.said)[0]
            yield server
        finally:
            server.kill()


def function(name, description="", **properties):
    required = [name for name, schema in properties.items() if "default" not in schema]
    parameters = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return {"type": "function", "name": name, "description": description, "parameters": parameters}


def agent_request():
    """For Responses: 50 KB of instructions, 64 tools and 41 messages."""
    rule = "Read the code before you change it, keep each change small, and run the tests when you have finished. "
    sections = (f"## Rule {number}\n\n{rule * 5}\n\n" for number in range(100))
    grammar = {"type": "grammar", "syntax": "lark", "definition": 'start: "*** Begin Patch\\n" hunk+ "*** End Patch"'}
    record = {"id": {"type": "integer", "minimum": 1, "description": "The record's number."}}
    tracker = [
        function(f"{verb}_{noun}", f"{verb.title()} one {noun} in the project's tracker.", **record)
        for noun in ("bug", "branch", "comment", "label", "milestone", "page", "release", "review", "tag", "team")
        for verb in ("get", "create", "update", "close", "reopen", "delete")
    ]
    path = {"type": "string", "description": "Relative to the repository's root."}
    tools = [
        function(
            "shell",
            "Runs a command in the repository and returns its output.",
            command={"type": "string", "description": "The command line."},
            timeout={"type": "integer", "minimum": 1, "maximum": 600, "default": 60},
        ),
        function("read_file", "Returns the text of a file.", path=path),
        function("view_image", "Shows an image from the repository.", path=path),
        {"type": "custom", "name": "apply_patch", "description": "Edits files.", "format": grammar},
        {"type": "namespace", "name": "tracker", "description": "Use only when asked about bugs.", "tools": tracker},
    ]
    history = [{"role": "user", "content": "The date parser fails on leap days. Find out why and fix it."}]
    steps = [("ls", "dates.py\ntests")] * 17 + [
        ("grep -n leap dates.py", "14:def is_leap(year):\n31:    if month == 2 and day > 28 + is_leap(year):"),
        ("sed -n 14,15p dates.py", "def is_leap(year):\n    return year % 4 == 0 and year % 100 != 0"),
        ("pytest -q", "FAILED tests/test_dates.py::test_29_february_2000 - ValueError\n1 failed, 41 passed"),
    ]
    for number, (command, output) in enumerate(steps):
        call = {"call_id": f"call_{number}", "name": "shell", "arguments": f'{{"command": "{command}"}}'}
        history += [
            {"type": "function_call", **call},
            {"type": "function_call_output", "call_id": call["call_id"], "output": output},
        ]
    return {
        "instructions": "You are a coding agent in a terminal.\n\n" + "".join(sections),
        "input": history,
        "tools": tools,
        "reasoning": {"effort": "high"},
        "max_output_tokens": 2000,
    }

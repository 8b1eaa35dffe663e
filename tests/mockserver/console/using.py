"""What callers and operators do, for the tests in a browser."""

import base64
import json
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
from playwright.sync_api import expect

from tests.mockserver.console.serving import KEY, PASSWORD, function

expect.set_options(timeout=30_000)

DOUBLE = function("double_integer", "Doubles it.", value={"type": "integer", "minimum": -1000, "maximum": 1000})


def png(width=3, height=1):
    """A transparent image, in base64."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 4, 0, 0, 0))
    image = (
        b"\x89PNG\r\n\x1a\n"
        + header
        + chunk(b"IDAT", zlib.compress(bytes((2 * width + 1) * height)))
        + chunk(b"IEND", b"")
    )
    return base64.b64encode(image).decode()


class Caller:
    """Calls through the official SDKs in the background, and gives each reply as text or (name, arguments) pairs."""

    def __init__(self, url):
        self.openai = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)
        self.anthropic = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0)
        self.start = ThreadPoolExecutor().submit

    def chat(self, text, image=None, tool=None, model="moses"):
        content = [{"type": "text", "text": text}]
        content += [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}] if image else []
        definition = tool and {key: value for key, value in tool.items() if key != "type"}
        tools = {"tools": [{"type": "function", "function": definition}], "tool_choice": "required"} if tool else {}
        reply = self.openai.chat.completions.create(
            model=model, messages=[{"role": "user", "content": content}], **tools
        )
        message = reply.choices[0].message
        return message.content or [
            (call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls
        ]

    def responses(self, text, image=None, tool=None):
        content = [{"type": "input_text", "text": text}]
        content += [{"type": "input_image", "image_url": f"data:image/png;base64,{image}"}] if image else []
        tools = {"tools": [tool], "tool_choice": "required"} if tool else {}
        reply = self.respond(input=[{"role": "user", "content": content}], **tools)
        return reply.output_text or [(call.name, json.loads(call.arguments)) for call in reply.output]

    def messages(self, text, image=None, tool=None):
        content = [{"type": "text", "text": text}]
        source = {"type": "base64", "media_type": "image/png", "data": image}
        content += [{"type": "image", "source": source}] if image else []
        definition = tool and {"name": tool["name"], "input_schema": tool["parameters"]}
        tools = {"tools": [definition], "tool_choice": {"type": "any"}} if tool else {}
        messages = [{"role": "user", "content": content}]
        blocks = self.anthropic.messages.create(model="moses", max_tokens=99, messages=messages, **tools).content
        return blocks[0].text if blocks[0].type == "text" else [(block.name, block.input) for block in blocks]

    def respond(self, **request):
        return self.openai.responses.create(model="moses", **request)


def sign_in(page, url, name="Ada"):
    page.goto(f"{url}/console")
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("switch")).to_have_text("Online")
    return page


def write(page, label, text):
    """Types where the page has put the focus, once the request is on show."""
    expect(page.locator("#work section.conversation")).to_be_visible()
    expect(page.get_by_label(label).last).to_be_focused()
    page.keyboard.insert_text(text)


def send(page, text, label="Reply text"):
    write(page, label, text)
    page.keyboard.press("Control+Enter")


def settled(page, reply):
    """The fixture lets the page's requests through only while Playwright is being called, so wait inside it."""
    while not reply.done():
        page.wait_for_timeout(10)
    return reply


def forgive(page_problems, status):
    """Chromium logs each refused fetch as an error."""
    page_problems[:] = [problem for problem in page_problems if f"status of {status}" not in problem]

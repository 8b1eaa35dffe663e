"""What is on screen is what was sent, and the history is current."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.mockserver.console.serving import agent_request, function
from tests.mockserver.console.using import png, send, settled

pytestmark = pytest.mark.browser

PDF = b"%PDF-1.4 a small file"


def image_part(data):
    return {"type": "input_image", "image_url": f"data:image/png;base64,{data}"}


def user(*content):
    return [{"role": "user", "content": list(content)}]


def test_a_rejection_selects_the_value_at_fault(ada, desk):
    step = {"type": "object", "properties": {"status": {"enum": ["done", "open"]}}}
    tool = function("plan", plan={"type": "array", "items": step})
    desk.queue(ada, "Plan.", tools=[tool], tool_choice="required")
    field = ada.get_by_label("Arguments of plan")
    field.fill('{"plan": [{"status": "done", "x": [1, {}, "],"]}, {}, {"x": "status", "status": "wrong"}]}')
    ada.keyboard.press("Control+Enter")
    expect(ada.get_by_role("alert")).to_contain_text("/plan/2/status")
    assert field.evaluate("(field) => field.value.slice(field.selectionStart, field.selectionEnd)") == "wrong"


@pytest.mark.firefox
def test_a_click_shows_an_image_at_full_size(ada, desk):
    desk.queue(ada, user(image_part(png(1920, 1080))))
    ada.get_by_alt_text("Image from the caller").click()
    expect(ada.get_by_role("dialog").get_by_role("img")).to_have_js_property("clientWidth", 1920)
    ada.get_by_role("button", name="Close").click()
    expect(ada.get_by_role("dialog")).to_have_count(0)


def test_a_transparent_image_has_a_light_background_in_dark_mode(ada, desk):
    ada.emulate_media(color_scheme="dark")
    desk.queue(ada, user(image_part(png())))
    background = ada.get_by_alt_text("Image from").evaluate("(image) => getComputedStyle(image).backgroundImage")
    assert "rgb(216, 216, 216)" in background


def test_parts_keep_their_order_on_every_api_and_in_the_history(ada, desk):
    url, source = image_part(png())["image_url"], {"type": "base64", "media_type": "image/png", "data": png()}
    for path, text_type, image in [
        ("responses", "input_text", image_part(png())),
        ("chat/completions", "text", {"type": "image_url", "image_url": {"url": url}}),
        ("messages", "text", {"type": "image", "source": source}),
    ]:
        said = user({"type": text_type, "text": "🙂 before"}, image, {"type": text_type, "text": "a\nb"}, image)
        fields = {"input": said} if path == "responses" else {"messages": said, "max_tokens": 9}
        desk.queue(ada, None, path=path, **fields)
        expect(ada.locator("#work .message > :not(h3)")).to_have_text(["🙂 before", "", "a\nb", ""])
        send(ada, "Seen.")
        expect(ada.get_by_text("Nobody is waiting")).to_be_visible()
    ada.keyboard.press("h")
    expect(ada.locator("#exchange .conversation .message > :not(h3)")).to_have_text(["🙂 before", "", "a\nb", ""])


def test_a_pdf_can_be_saved_and_opened(ada, desk):
    desk.use_persona("openai")
    data = f"data:application/pdf;base64,{base64.b64encode(PDF).decode()}"
    desk.queue(ada, user({"type": "input_file", "filename": "paper.pdf", "file_data": data}))
    with ada.expect_download() as download:
        ada.get_by_role("link", name="paper.pdf").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("paper.pdf", PDF)


def test_a_parameter_shows_the_type_that_its_reference_leads_to(ada, desk):
    desk.use_persona("openai")
    node = {"type": "object", "properties": {"size": {"type": "integer"}, "next": {"$ref": "#/$defs/Node"}}}
    tool = function("walk", start={"$ref": "#/$defs/Node"}, end={"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]})
    tool["parameters"]["$defs"] = {"Node": node}
    desk.queue(ada, "Walk.", tools=[tool])
    rows = ada.locator("#work dt").all_text_contents()
    assert {"startobject", "start.sizeoptional · integer", "endobject or null"} <= set(rows)


def test_at_the_call_limit_adding_a_tool_says_why_it_cannot(ada, desk):
    desk.queue(ada, "Call.", tools=[function("look"), function("touch")], parallel_tool_calls=False)
    ada.get_by_label("Call look").click()
    expect(ada.get_by_text("This request takes 1 call at most.")).to_be_visible()
    ada.get_by_label("Find a tool").fill("touch")
    ada.keyboard.press("Enter")
    expect(ada.get_by_role("alert")).to_contain_text("no room for a call to touch")


def test_on_a_phone_nothing_in_the_header_overlaps(ada, desk):
    ada.set_viewport_size({"width": 320, "height": 600})
    desk.queue(ada, "Question")
    link, pill = ada.get_by_role("link", name="History").bounding_box(), ada.get_by_role("switch").bounding_box()
    assert link["x"] + link["width"] <= pill["x"] or link["y"] + link["height"] <= pill["y"]
    assert ada.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("name", ["sk-learn-compatible-estimators", "sk-proj-A1b2C3d4E5f6G7h8I9j0K1"])
def test_a_rule_keeps_ordinary_words_and_tells_of_a_key_that_it_left_out(ada, desk, name):
    desk.queue(ada, "Which?")
    send(ada, f"Install {name}")
    expect(ada.get_by_text("Nobody is waiting")).to_be_visible()
    ada.keyboard.press("h")
    ada.get_by_role("button", name="Make a script rule").click()
    is_key = "proj" in name
    expect(ada.locator(".rule")).to_contain_text("Install REDACTED" if is_key else f"Install {name}")
    expect(ada.get_by_role("alert").filter(has_text="looks like an API key")).to_have_count(int(is_key))


@pytest.mark.firefox
def test_the_search_finds_any_case_an_id_a_prompt_and_a_reply(ada, desk):
    replies = []
    for text, fields in [("Über  alles", {}), (None, agent_request())]:
        [call] = desk.queue(ada, text, **fields)
        send(ada, f"Answer {len(replies)}")
        replies.append(settled(ada, call).result().json())
        expect(ada.get_by_text("Nobody is waiting")).to_be_visible()
    ada.keyboard.press("h")
    for search, found in [
        ("über alles", "Über"),
        ("fails on LEAP days", "FAILED"),
        (replies[0]["id"], "Über"),
        ("answer 1", "FAILED"),
    ]:
        ada.get_by_label("Search the history").fill(search)
        expect(ada.locator("#exchanges li")).to_have_text([re.compile(found)])
    ada.get_by_label("Search the history").fill("tool_choice")
    expect(ada.get_by_text("Nothing matches")).to_be_visible()


def test_the_history_follows_requests_as_they_come_and_end(ada, desk):
    ada.get_by_role("link", name="History").click()
    expect(ada.get_by_text("No history yet")).to_be_visible()
    desk.ask("First")
    expect(ada.locator("#exchanges li")).to_contain_text(["waiting"])
    desk.ask("Second")
    expect(ada.locator("#exchanges li")).to_contain_text(["Second", "First"])
    desk.end_first("declined")
    expect(ada.locator("#exchanges li")).to_contain_text(["waiting", "declined"])
    expect(ada.get_by_label("Outcome")).to_contain_text("Ben declined this request.")

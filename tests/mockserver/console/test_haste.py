"""An answer reaches only the caller that it was written for, and typed text is never lost."""

import pytest
from playwright.sync_api import expect

from tests.mockserver.console.serving import PASSWORD, function
from tests.mockserver.console.using import DOUBLE, settled, write

pytestmark = pytest.mark.browser

MUST_CALL = {"tools": [DOUBLE], "tool_choice": "required"}
REASONS = {
    "answered": "Ben answered this request.",
    "declined": "Ben declined this request.",
    "expired": "The deadline passed.",
    "abandoned": "The caller hung up.",
}


def output(page, call):
    return [
        item.get("arguments") or item["content"][0]["text"] for item in settled(page, call).result().json()["output"]
    ]


def choose(page, text):
    page.locator("#queue").get_by_text(text).click()


def said(page):
    return page.locator("#work").get_by_role("alert")


@pytest.mark.firefox
@pytest.mark.parametrize(
    "press",
    [lambda page: page.locator(".send").click(), lambda page: page.keyboard.press("Control+Enter")],
    ids=["click", "key"],
)
def test_pressing_send_again_never_answers_the_next_caller(ada, desk, press):
    first, second = desk.queue(ada, "First", "Second", **MUST_CALL)
    write(ada, "Arguments of double_integer", "7")
    press(ada)
    assert "7" in output(ada, first)[0]
    expect(ada.get_by_label("Conversation")).to_contain_text("Second")
    for _ in range(3):
        press(ada)
    expect(said(ada)).to_contain_text("Nothing was sent")
    ada.get_by_label("Arguments of double_integer").fill('{"value": 8}')
    press(ada)
    assert output(ada, second) == ['{"value": 8}']


def test_pressing_send_again_never_answers_a_request_that_came_just_after(ada, desk):
    [first] = desk.queue(ada, "First", **MUST_CALL)
    ada.keyboard.press("Control+Enter")
    output(ada, first)
    expect(ada.get_by_text("Nobody is waiting")).to_be_visible()
    ada.clock.set_fixed_time(ada.evaluate("Date.now()") / 1000 - 60)  # however slow the machine, no time has passed
    [second] = desk.queue(ada, "Second", **MUST_CALL)
    ada.keyboard.press("Control+Enter")
    expect(said(ada)).to_contain_text("Nothing was sent")
    assert not second.done()


@pytest.mark.parametrize("how", ["answered", "abandoned"])
def test_a_request_that_ends_just_before_the_typing_stays_open(ada, desk, how):
    _, second = desk.queue(ada, "What is 2+2?", "Second")
    desk.end_first(how)
    expect(said(ada)).to_have_text(REASONS[how])
    desk.queue(ada, "Third")
    ada.keyboard.type("4")
    ada.keyboard.press("Control+Enter")
    expect(ada.get_by_label("Conversation")).to_contain_text("What is 2+2?")
    expect(ada.get_by_label("Reply text")).to_have_value("4")
    ada.get_by_role("button", name="Discard the draft").click()
    expect(ada.get_by_label("Conversation")).to_contain_text("Second")
    expect(ada.get_by_label("Reply text")).to_have_value("")
    assert not second.done()


@pytest.mark.firefox
def test_typing_after_a_click_goes_into_that_request_even_before_it_has_loaded(ada, desk):
    _, second = desk.queue(ada, "First", "Second")
    desk.silent = True
    choose(ada, "Second")
    ada.keyboard.type("ok, sure")
    desk.silent = False
    ada.get_by_label("Conversation").get_by_text("Second").click()
    ada.keyboard.type(" thing")
    choose(ada, "First")
    expect(ada.get_by_label("Reply text")).to_have_value("")
    ada.keyboard.press("Escape")
    ada.keyboard.type("jr!")
    ada.keyboard.press("Control+Enter")
    assert output(ada, second) == ["ok, sure thing!"]


@pytest.mark.parametrize("width", [1280, 320])
@pytest.mark.parametrize("how", ["expired", "rejected"])
def test_a_notice_under_a_long_draft_is_in_full_view(ada, desk, how, width):
    ada.set_viewport_size({"width": width, "height": 700})
    desk.queue(ada, "Write much.", **MUST_CALL)
    ada.get_by_label("Arguments of").fill('{"value":' + "\n" * 25 + "5000}")
    desk.end_first(how) if how in REASONS else ada.keyboard.press("Control+Enter")
    expect(said(ada)).to_contain_text(REASONS.get(how, "/value"))
    expect(said(ada)).to_be_in_viewport(ratio=0.99)
    notice, bar = said(ada).bounding_box(), ada.locator(".actions").bounding_box()
    assert notice["y"] + notice["height"] <= bar["y"]


@pytest.mark.parametrize("how", REASONS)
def test_a_draft_that_is_not_open_learns_who_or_what_ended_it_and_a_reload_keeps_that(ada, desk, how):
    desk.queue(ada, "First", "Second")
    write(ada, "Reply text", "Half")
    choose(ada, "Second")
    desk.end_first(how)
    expect(ada.locator("#notices")).to_contain_text(REASONS[how])
    ada.reload()
    choose(ada, "First")
    expect(said(ada)).to_have_text(REASONS[how])
    expect(ada.locator(".leftover pre")).to_have_text("Half")


def test_a_request_that_ended_while_the_page_was_closed_has_its_reason(ada, desk):
    desk.queue(ada, "First")
    write(ada, "Reply text", "Half")
    ada.goto("about:blank")
    desk.end_first("declined")
    ada.goto(f"{desk.url}/console/")
    expect(said(ada)).to_have_text(REASONS["declined"])


def test_a_draft_is_offered_only_for_the_same_message_and_never_overwrites(ada, desk):
    start, offer = "Read this. " * 20, ada.get_by_role("button", name="Use the draft")
    desk.queue(ada, start + "one")
    write(ada, "Reply text", "For one")
    desk.end_first("expired")
    expect(said(ada)).to_contain_text("deadline")
    desk.queue(ada, start + "two", start + "one")
    for position, ending in [(1, "two"), (1, "one")]:
        ada.locator("#queue button").nth(position).click()
        expect(ada.get_by_label("Conversation")).to_contain_text(ending)
        expect(offer).to_have_count(int(ending == "one"))
    offer.click()
    expect(ada.get_by_label("Reply text")).to_have_value("For one")
    ada.get_by_role("button", name="Undo").click()
    expect(ada.get_by_label("Reply text")).to_have_value("")
    expect(offer).to_be_visible()
    write(ada, "Reply text", "New work")
    expect(offer).to_be_hidden()


@pytest.mark.firefox
def test_two_tabs_keep_their_own_drafts(ada, desk):
    [call] = desk.queue(ada, "Question")
    write(ada, "Reply text", "From the first tab")
    other = ada.context.new_page()
    other.goto(f"{desk.url}/console/")
    other.get_by_label("Reply text").fill("From the second")
    for tab, text in [(ada, "From the first tab"), (other, "From the second")]:
        tab.reload()
        expect(tab.get_by_label("Reply text")).to_have_value(text)
    other.get_by_role("button", name="Send text").click()
    assert output(other, call) == ["From the second"]
    expect(said(ada)).to_contain_text("Ada answered this request. Your draft was not sent")
    ada.reload()
    expect(ada.locator(".leftover pre")).to_have_text("From the first tab")


def test_a_draft_never_appears_under_a_later_caller_with_the_same_id(ada, desk):
    desk.queue(ada, "Before the restart")
    write(ada, "Reply text", "Private")
    ids = list(desk.server.pending.waiting)
    desk.restart()
    ada.get_by_label("Password").fill(PASSWORD)
    ada.keyboard.press("Enter")
    expect(ada.get_by_role("switch")).to_have_text("Online")
    expect(said(ada)).to_contain_text("The server was stopped")
    desk.queue(ada, "After the restart")
    assert list(desk.server.pending.waiting) == ids
    choose(ada, "After the restart")
    expect(ada.get_by_label("Reply text")).to_have_value("")


def test_a_draft_that_version_1_saved_is_shown(ada):
    request = {"id": "req_1", "model": "moses", "api": "chat", "preview": "Old question", "deadline": 1}
    draft = {"request": request, "mode": "text", "text": "Old words", "calls": []}
    ada.evaluate("(draft) => localStorage.setItem('draft:req_1', JSON.stringify(draft))", draft)
    ada.reload()
    choose(ada, "Old question")
    expect(ada.locator(".leftover pre")).to_have_text("Old words")


@pytest.mark.parametrize("persona", ["wetware", "openai"])
def test_text_beside_a_call_is_sent_or_else_announced_and_kept(ada, desk, persona):
    desk.use_persona(persona)
    [call] = desk.queue(ada, "Look it up.", tools=[function("look")])
    write(ada, "Reply text", "One moment.")
    ada.get_by_label("Call look").click()
    if persona == "openai":
        ada.get_by_role("button", name="Send text and 1 call").click()
        assert output(ada, call) == ["One moment.", "{}"]
        return
    expect(ada.get_by_text("Your text will not be sent")).to_be_in_viewport()
    ada.get_by_role("button", name="Send 1 call").click()
    assert output(ada, call) == ["{}"]
    expect(ada.locator("#notices")).to_contain_text("sent without your text")
    choose(ada, "Look it up.")
    expect(ada.get_by_label("Reply text")).to_have_value("One moment.")


def test_a_tab_that_only_showed_a_draft_does_not_call_it_unsent(ada, desk):
    desk.queue(ada, "Question")
    write(ada, "Reply text", "Half")
    other = ada.context.new_page()
    other.goto(f"{desk.url}/console/")
    expect(other.get_by_label("Reply text")).to_have_value("Half")
    ada.get_by_label("Reply text").fill("Half, and the rest")
    ada.get_by_role("button", name="Send text").click()
    expect(other.locator(".countdown")).to_have_count(0)
    expect(other.get_by_text("unsent draft")).to_have_count(0)

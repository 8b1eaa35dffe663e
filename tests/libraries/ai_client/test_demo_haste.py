"""The demo in a browser, under haste, with a second tab, a bad network and a failing model."""

import queue
import shutil
import threading
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import pytest
from aiohttp.test_utils import TestServer
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from ai_client import ollama
from ai_client.demo import answer
from ai_client.demo.app import ChatApp
from ai_client.demo.store import INTERRUPTED, Store
from tests.libraries.ai_client.canned import END_OF_BODY, OPEN_BODY, ndjson, piece
from tests.libraries.ai_client.test_demo_page import forgive, send, sign_in

pytestmark = pytest.mark.browser
END = {"done": True}
FAILURE = {"error": "out of memory"}


@pytest.fixture
def daemon(server):
    """Streams what `daemon.say` is given. Each prompt has its own queue, so a stopped answer takes nothing."""
    queues, lock = {}, threading.Lock()

    def pieces_for(prompt):
        with lock:
            return queues.setdefault(prompt, queue.Queue())

    def script(_):
        request = server.requests[-1]
        if server.is_down:
            raise ConnectionResetError
        yield OPEN_BODY
        if request.path == "/api/tags":
            last = {"models": [{"name": name} for name in server.models]}
        elif request.path == "/api/show":
            last = {"capabilities": ["completion", "thinking"]}
        elif request.json["stream"]:
            server.chats.append(request.json)
            pieces = pieces_for(request.json["messages"][-1]["content"])
            while isinstance(last := pieces.get(), str):
                yield piece(ndjson({"message": {"content": last}, "done": False}))
        else:
            last = {"message": {"content": server.title}, "done": True}
        yield piece(ndjson(last)) + END_OF_BODY

    server.script, server.chats, server.models, server.title, server.is_down = script, [], ["chat"], "", False
    server.say = lambda prompt, *pieces: [pieces_for(prompt).put(one) for one in pieces]
    yield server
    for pieces in queues.values():
        for _ in server.chats:
            pieces.put(END)


@pytest.fixture
def chat(page, page_problems, daemon, tmp_path):
    @asynccontextmanager
    async def serving():
        with closing(Store(tmp_path)) as store:
            async with TestServer(ChatApp(store, ollama.AsyncClient(daemon.url), "secret").application()) as server:
                yield str(server.make_url("/"))

    def answered(prompt, text="Fine."):
        daemon.say(prompt, text, END)
        send(page, prompt)
        expect(page.locator("article").last).to_contain_text(prompt)
        expect(page.locator("article").last).to_have_attribute("data-state", "done")

    def second_tab():
        tab = page.context.new_page()
        tab.goto(page.url)
        expect(tab.locator("#app")).to_be_visible()
        return tab

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(serving()) as url:
        page.goto(url)
        sign_in(page)
        yield SimpleNamespace(answered=answered, second_tab=second_tab)
        for tab in page.context.pages:
            tab.close()
    forgive(page_problems)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def box(page):
    return page.get_by_label("Message", exact=True)


def sent(daemon):
    return [message["content"] for message in daemon.chats[-1]["messages"]]


def cut_off(page):
    page.route("**/api/**", lambda route: route.abort())


@pytest.fixture
def two(chat, page):
    """The conversations First and Second. The second is open."""
    chat.answered("First")
    page.get_by_role("link", name="New conversation").click()
    chat.answered("Second")


def test_delete_removes_the_conversation_that_the_dialog_names_also_after_back(two, page):
    page.get_by_role("link", name="First").click()
    expect(page.locator(".prompt")).to_have_text("First")
    button(page, "Delete").click()
    page.go_back()
    expect(page.locator(".prompt")).to_have_text("Second")
    expect(page.get_by_role("dialog")).to_contain_text("First")
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.locator("#conversations a")).to_have_text(["Second"])


def test_a_switch_with_the_network_down_shows_and_deletes_the_chosen_conversation(two, page):
    cut_off(page)
    page.get_by_role("link", name="First").click()
    expect(page.locator("#status")).to_contain_text("not answering")
    expect(page.locator("#title")).to_have_text("First")
    expect(page.locator(".prompt")).to_have_count(0)
    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("did not answer")
    page.unroute_all()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(page.locator("#conversations a")).to_have_text(["Second"])


def test_prompts_whose_answers_failed_or_were_stopped_still_reach_the_model(chat, page, daemon):
    daemon.say("Failed", FAILURE)
    send(page, "Failed")
    expect(page.locator(".ending")).to_contain_text("Ollama reported an error: out of memory")
    send(page, "Stopped")
    button(page, "Stop").click()
    chat.answered("Summarise the above")
    assert sent(daemon) == ["Failed", "Stopped", "Summarise the above"]


@pytest.mark.firefox
def test_try_again_replaces_the_turn(chat, page, daemon):
    daemon.say("Tell", "Half", FAILURE, "Whole", END)
    send(page, "Tell")
    box(page).press_sequentially("!")
    button(page, "Try again").dblclick()
    expect(page.locator(".answer")).to_have_text(["Whole"])
    expect(box(page)).to_have_value("!")
    assert (sent(daemon), len(daemon.chats)) == (["Tell"], 2)


def test_a_silent_model_is_reported_and_can_be_tried_again(chat, page, daemon, monkeypatch):
    assert answer.SILENT_SECONDS < 30
    monkeypatch.setattr(answer, "SILENT_SECONDS", 0.2)
    send(page, "Anyone?")
    expect(page.locator(".ending")).to_contain_text("silent")
    expect(button(page, "Try again")).to_be_visible()
    button(page, "Stop").click()
    expect(page.locator(".ending")).to_contain_text("Stopped.")
    button(page, "Try again").click()
    expect(page.locator("article")).to_have_attribute("data-state", "answering")


def test_a_slow_double_click_on_send_sends_one_prompt_and_stops_nothing(chat, page, daemon):
    box(page).fill("Once")
    expect(button(page, "Send")).to_be_enabled()
    place = button(page, "Send").bounding_box()
    page.mouse.dblclick(place["x"] + 9, place["y"] + 9)
    expect(button(page, "Stop")).to_be_visible()
    page.mouse.click(place["x"] + 9, place["y"] + 9)
    daemon.say("Once", "Answered", END)
    expect(page.locator(".answer")).to_have_text(["Answered"])


@pytest.mark.firefox
def test_a_draft_stays_with_its_conversation_and_its_tab(two, chat, page):
    box(page).fill("for the second")
    other = chat.second_tab()
    box(other).fill("from the other tab")
    page.get_by_role("link", name="First").click()
    expect(box(page)).to_have_value("")
    page.reload()
    page.get_by_role("link", name="Second").click()
    expect(box(page)).to_have_value("for the second")
    other.reload()
    expect(box(other)).to_have_value("from the other tab")


def test_what_is_typed_while_a_prompt_is_on_its_way_is_kept(chat, page):
    held = []
    page.route("**/api/prompts", lambda route: held.append(route))
    with page.expect_request("**/api/prompts"):
        send(page, "One")
    box(page).press_sequentially("Two")
    held[0].continue_()
    expect(page.locator(".prompt")).to_have_text("One")
    expect(box(page)).to_have_value("Two")


def test_after_a_lost_reply_the_page_finds_out_that_the_prompt_came(chat, page):
    page.route("**/api/prompts", lambda route: (route.fetch(), route.abort()))
    send(page, "Once")
    expect(page.locator(".prompt")).to_have_text(["Once"])
    expect(box(page)).to_have_value("")


def test_after_a_lost_request_the_page_says_so_until_that_is_dismissed(chat, page):
    page.route("**/api/prompts", lambda route: route.abort())
    send(page, "Lost")
    expect(page.locator("#problem")).to_contain_text("did not reach the server")
    expect(box(page)).to_have_value("Lost")
    page.unroute_all()
    chat.answered("Lost")
    button(page, "Dismiss").click()
    expect(page.locator("#notice")).to_be_hidden()


def test_the_words_before_a_stall_are_on_disk(chat, page, daemon, tmp_path, tmp_path_factory):
    daemon.say("Go", *["word "] * 19)
    send(page, "Go")
    for _ in range(600):
        page.wait_for_timeout(100)
        # The copy is what a killed server would leave.
        with closing(Store(shutil.copytree(tmp_path, tmp_path_factory.mktemp("copy") / "data"))) as store:
            turns = [turn for one in store.conversations() for turn in store.turns(one.id)]
        if turns and turns[0].answer == "word " * 19:
            break
    assert [(turn.answer, turn.problem) for turn in turns] == [("word " * 19, INTERRUPTED)]


def test_a_tab_that_reconnects_shows_each_answer_under_its_own_prompt(chat, page, daemon):
    daemon.say("First", "One")
    send(page, "First")
    expect(page.locator(".answer")).to_have_text("One")
    cut_off(page)
    daemon.say("First", " done", END)
    daemon.say("Second", "Two")
    other = chat.second_tab()
    send(other, "Second")
    expect(other.locator(".answer")).to_have_text(["One done", "Two"])
    page.unroute_all()
    expect(page.locator(".prompt")).to_have_text(["First", "Second"])
    expect(page.locator(".answer")).to_have_text(["One done", "Two"])


def test_the_models_title_is_shown_whole(chat, page, daemon):
    daemon.title = "Here is a title:\nLearning C#"
    chat.answered("Teach me")
    expect(page.locator("#title")).to_have_text("Learning C#")


def test_try_again_works_after_a_reload_while_ollama_was_down(chat, page, daemon):
    expect(page.locator("#model option")).to_have_count(1)
    daemon.is_down = True
    send(page, "Hi")
    expect(page.locator(".ending span")).to_have_text("Ollama is not answering. Check that it is running.")
    page.reload()
    expect(page.locator("#no-models")).to_be_visible()
    daemon.is_down = False
    daemon.say("Hi", "Back", END)
    button(page, "Try again").click()
    expect(page.locator(".answer")).to_have_text(["Back"])


@pytest.mark.firefox
def test_a_tab_follows_a_rename_a_delete_and_a_sign_out_in_another(chat, page):
    chat.answered("Hi")
    box(page).fill("unsent")
    other = chat.second_tab()
    button(other, "Rename").click()
    other.keyboard.type("Mine\n")
    expect(page.locator("#title")).to_have_text("Mine")
    button(other, "Delete").click()
    button(other.get_by_role("dialog"), "Delete").click()
    expect(page.locator("#problem")).to_contain_text("deleted")
    expect(box(page)).to_have_value("unsent")
    send(page, "Private")
    expect(page.locator(".prompt")).to_have_text("Private")
    button(other, "Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert "Private" not in page.content()


def test_a_failed_sign_out_changes_nothing(chat, page):
    box(page).fill("unsent")
    cut_off(page)
    button(page, "Sign out").click()
    expect(page.locator("#problem")).to_contain_text("You may still be signed in")
    expect(box(page)).to_have_value("unsent")


def test_an_answer_without_text_says_so(chat, page, daemon):
    daemon.say("Hi", END)
    send(page, "Hi")
    expect(page.locator(".ending span")).to_have_text("The model ended without writing an answer.")


def test_a_selection_outlasts_the_stream(chat, page, daemon):
    daemon.say("Go", "Alpha beta")
    send(page, "Go")
    expect(page.locator(".answer")).to_have_text("Alpha beta")
    page.locator(".answer p").dblclick(position={"x": 9, "y": 9})
    daemon.say("Go", " gamma **delta**\n\nOmega", END)
    expect(page.locator("article")).to_have_attribute("data-state", "done")
    assert page.evaluate("String(getSelection())") == "Alpha"


def test_nested_quotes_leave_room_on_a_phone_and_an_image_shows_its_address(chat, page):
    page.set_viewport_size({"width": 320, "height": 600})
    chat.answered("Go", "> " * 15 + "Deep\n\n![](http://localhost/a.png)")
    assert page.get_by_text("Deep").bounding_box()["width"] > 200
    expect(page.locator(".answer a")).to_have_text("Image: http://localhost/a.png")


def test_think_stays_off_and_a_missing_model_is_announced(chat, page, daemon):
    page.get_by_label("Think").uncheck()
    chat.answered("Hi")
    daemon.models = ["other"]
    page.reload()
    expect(page.locator("#status")).to_have_text("Ollama no longer has chat. The next answer will come from other.")
    chat.answered("Again")
    assert (daemon.chats[-1]["model"], daemon.chats[-1]["think"]) == ("other", False)

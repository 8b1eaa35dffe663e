import json

import openai
import pytest
from playwright.sync_api import expect

from tests.mockserver.console.serving import PASSWORD, agent_request, function, serving
from tests.mockserver.console.using import DOUBLE, Caller, forgive, png, send, settled, sign_in, write
from tests.pages import blocks

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> **x** &amp;'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    (folder / "config.yaml").write_text("{models: [moses, miriam]}")
    (folder / "script.yaml").write_text(blocks("docs/console.md", "yaml")[0])
    with serving(folder, "--config", folder / "config.yaml", "--script", folder / "script.yaml") as server:
        yield server


@pytest.fixture(scope="module")
def caller(server):
    return Caller(server.url)


@pytest.fixture
def console(page, server):
    return sign_in(page, server.url)


@pytest.mark.firefox
@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_an_sdk_gets_text_an_image_is_shown_and_a_rejected_call_is_corrected(console, caller, api, page_problems):
    ask = getattr(caller, api)
    reply = caller.start(ask, "What is this?", image=png())
    expect(console.get_by_alt_text("Image from the caller")).to_have_js_property("naturalWidth", 3)
    expect(console.locator("#work").get_by_role("timer")).to_contain_text("1:")
    send(console, "Three black dots.\n")
    assert settled(console, reply).result() == "Three black dots.\n"

    reply = caller.start(ask, "Double 21.", tool=DOUBLE)
    send(console, "2100", "Arguments of double_integer")
    expect(console.locator(".editing .problem")).to_contain_text("/value")
    expect(console.locator(".editing .problem")).to_contain_text("1000")
    expect(console.get_by_role("button", name="Text", exact=True)).to_have_count(0)
    send(console, "21,", "Arguments of double_integer")
    expect(console.locator(".editing .problem")).to_contain_text("line 3")
    assert not reply.done()
    console.get_by_label("Arguments of double_integer").fill('{"value": 21}')
    console.keyboard.press("Control+Enter")
    assert settled(console, reply).result() == [("double_integer", {"value": 21})]
    forgive(page_problems, 422)


@pytest.mark.firefox
def test_an_agents_request_is_folded_and_its_calls_are_written_from_the_keyboard(console, caller):
    reply = caller.start(caller.respond, **agent_request())
    expect(console.locator("#work").get_by_text("1 failed, 41 passed")).to_be_in_viewport()
    console.get_by_role("button", name="Last user message").press("Enter")
    expect(console.get_by_text("The date parser fails")).to_be_in_viewport()
    expect(console.get_by_text("## Rule 99")).to_be_hidden()
    for shown in (
        "64 tools",
        "32 earlier messages",
        "effort: high",
        "up to 2,000 tokens",
        "only when asked about bugs",
    ):
        expect(console.get_by_text(shown)).to_be_visible()

    patch = "  *** Begin Patch\n\t+é \u2028\n\n"
    for wanted, label, text in [
        ("patch", "Input of apply_patch", patch),
        ("get_bug", "Arguments of tracker.get_bug", "7"),
    ]:
        console.keyboard.press("Escape")
        console.keyboard.press("/")
        console.keyboard.type(f"{wanted}\n")
        write(console, label, text)
    console.get_by_text("What it takes").first.press("Enter")
    expect(console.locator(".editing").get_by_text("hunk+")).to_be_visible()
    console.keyboard.press("Control+Enter")
    custom, namespaced = settled(console, reply).result().output
    assert (custom.type, custom.input) == ("custom_tool_call", patch)
    assert (namespaced.namespace, namespaced.name, json.loads(namespaced.arguments)) == (
        "tracker",
        "get_bug",
        {"id": 7},
    )


def test_pasted_crlf_reaches_the_caller_as_crlf(console, caller):
    reply = caller.start(
        caller.respond, input="Patch it.", tools=[{"type": "custom", "name": "patch"}], tool_choice="required"
    )
    expect(console.get_by_label("Input of patch")).to_be_focused()
    console.context.grant_permissions(["clipboard-write"])
    console.evaluate("navigator.clipboard.writeText('a\\r\\nb\\r\\n')")
    console.keyboard.press("ControlOrMeta+v")
    console.keyboard.press("Control+Enter")
    assert settled(console, reply).result().output[0].input == "a\r\nb\r\n"


def test_only_what_the_tool_choice_permits_is_offered(console, caller):
    tools, offered = [DOUBLE, function("other")], console.locator("#work .calls:enabled")
    reply = caller.start(caller.respond, input="None.", tools=tools, tool_choice="none")
    expect(console.get_by_text("2 tools")).to_be_visible()
    expect(console.get_by_role("button", name="Call")).to_have_count(0)
    send(console, "No calls.")
    settled(console, reply).result()

    for request, room in [
        ({"tool_choice": {"type": "function", "name": "other"}}, 0),
        ({"parallel_tool_calls": False}, 1),
        ({}, 8),
    ]:
        reply = caller.start(caller.respond, input="Call.", tools=tools, **request)
        for count in range(room):
            console.get_by_label("Call other").click()
            expect(console.get_by_label("Arguments of other")).to_have_count(count + 1)
        expect(console.get_by_label("Arguments of other")).to_have_count(room or 1)
        expect(offered).to_have_count(0)
        console.get_by_label("Arguments of other").last.click()
        console.keyboard.press("Control+Enter")
        assert [call.name for call in settled(console, reply).result().output] == ["other"] * (room or 1)


def test_markup_stays_text_in_prompts_tools_answers_and_names(page, server, caller):
    sign_in(page, server.url, name="<b>Ada</b>")
    tool = function("plain", MARKUP, **{MARKUP: {"type": "integer", "description": MARKUP, "maximum": 2**64 + 1}})
    reply = caller.start(caller.respond, input=MARKUP, instructions=MARKUP, tools=[tool])
    expect(page.locator("#work .message .text")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("#work dt")).to_have_text(f"{MARKUP}integer · maximum {2**64 + 1}")
    expect(page.locator("#app b, main img")).to_have_count(0)
    send(page, MARKUP)
    assert settled(page, reply).result().output_text == MARKUP
    page.get_by_role("link", name="History").click()
    expect(page.get_by_label("Outcome").locator(".text")).to_have_text(MARKUP)
    expect(page.get_by_label("Outcome")).to_contain_text("<b>Ada</b>")
    expect(page.locator("#app b, main img")).to_have_count(0)


def test_markup_in_a_tool_name_stays_text_even_if_a_server_lets_it_through(console):
    shown = console.evaluate(
        """async (name) => {
          const { toolList } = await import("./page/tools.js");
          const list = toolList([{ kind: "custom", name, namespace: name, description: "" }], () => () => {});
          return [list.querySelector(".name").textContent, list.querySelectorAll("b, img").length];
        }""",
        MARKUP,
    )
    assert shown == [MARKUP, 0]


@pytest.mark.firefox
def test_a_reload_keeps_the_request_and_the_draft_and_closing_goes_offline(console, caller, server):
    reply = caller.start(caller.chat, "Take your time.")
    write(console, "Reply text", "Half a ")
    console.reload()
    expect(console.get_by_label("Reply text")).to_have_value("Half a ")
    assert not reply.done()
    send(console, "thought.")
    assert settled(console, reply).result() == "Half a thought."

    watcher = console.context.new_page()
    watcher.goto(f"{server.url}/console/")
    watcher.get_by_text("Online", exact=True).click()
    expect(watcher.get_by_role("switch")).to_have_text("Offline")
    expect(watcher.get_by_text("Also online: Ada")).to_be_visible()
    console.close()
    expect(watcher.get_by_text("Also online: Ada")).to_be_hidden()
    with pytest.raises(openai.InternalServerError, match="temporarily unavailable"):
        caller.chat("Anyone?")


def test_operators_choose_their_models_and_a_request_is_answered_once(console, caller, server, browser):
    console.get_by_label("miriam").uncheck()
    with browser.new_context() as context:
        colleague = sign_in(context.new_page(), server.url, "Ben")
        reply = caller.start(caller.chat, "For Miriam.", model="miriam")
        send(colleague, "Ben here.")
        expect(console.get_by_text("For Miriam.")).to_have_count(0)
        assert settled(console, reply).result() == "Ben here."

        reply = caller.start(caller.chat, "For Moses.")
        expect(console.get_by_text("also open: Ben")).to_be_visible()
        write(console, "Reply text", "Slower")
        send(colleague, "Faster")
        assert settled(console, reply).result() == "Faster"
    expect(console.get_by_text("Ben answered this request. Your draft")).to_be_visible()
    expect(console.get_by_label("Reply text")).to_have_value("Slower")


def test_a_draft_outlives_a_crash_and_serves_the_callers_next_attempt(page, tmp_path, page_problems):
    with serving(tmp_path) as server:
        sign_in(page, server.url)
        caller = Caller(server.url)
        caller.start(caller.chat, "Write an essay.")
        write(page, "Reply text", "An essay.")
    expect(page.get_by_role("switch")).to_have_text("Reconnecting")
    with serving(tmp_path, "--port", server.url.rpartition(":")[2]):
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.locator(".leftover pre")).to_have_text("An essay.")
        expect(page.get_by_role("switch")).to_have_text("Online")
        reply = caller.start(caller.chat, "Write an essay.")
        page.get_by_role("button", name="Use the draft").click()
        page.keyboard.press("Control+Enter")
        assert settled(page, reply).result() == "An essay."
        expect(page.locator("#queue li")).to_have_count(0)
        page.close()
    page_problems[:] = [problem for problem in page_problems if "net::ERR_" not in problem]


@pytest.mark.firefox
def test_declining_tells_the_caller_at_once(console, caller):
    reply = caller.start(caller.chat, "Something hard.")
    console.on("dialog", lambda dialog: dialog.accept())
    console.get_by_role("button", name="Decline").click()
    assert settled(console, reply).exception().status_code == 503


def test_the_history_pages_and_an_exchange_becomes_a_rule_that_answers_alike(console, caller, tmp_path):
    reply = caller.start(caller.chat, "Double 4: {{ yes }}", tool=DOUBLE)
    send(console, "4", "Arguments of double_integer")
    answered = settled(console, reply).result()
    assert {caller.chat(f"routine {number}") for number in range(50)} == {"Scripted."}
    expect(console.get_by_text("Nobody is waiting")).to_be_visible()

    console.keyboard.press("h")
    expect(console.locator("#exchanges li")).to_have_count(50)
    expect(console.locator("#exchange .message").first).to_contain_text("routine 49")
    console.keyboard.press("j")
    expect(console.locator("#exchange .message").first).to_contain_text("routine 48")
    console.get_by_role("button", name="Older").click()
    expect(console.locator("#exchange .message").first).to_contain_text("Double 4")
    console.get_by_role("button", name="Make a script rule").click()
    with console.expect_download() as download:
        console.get_by_role("link", name="Download").click()
    download.value.save_as(tmp_path / "script.yaml")
    with serving(tmp_path, "--script", tmp_path / "script.yaml") as scripted:
        assert Caller(scripted.url).chat("Double 4: {{ yes }}", tool=DOUBLE) == answered


def test_a_wrong_password_is_explained_and_signing_out_returns_to_the_form(page, server, page_problems):
    page.goto(f"{server.url}/console/")
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Wrong password.")
    sign_in(page, server.url)
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    forgive(page_problems, 401)


def test_keystrokes_never_leave_the_browser(page, server, caller):
    sent = []
    page.on("request", lambda request: sent.append(f"{request.url} {request.post_data}"))
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(str(frame))))
    sign_in(page, server.url)
    stream = caller.start(caller.respond, input="Stream it.", stream=True)
    write(page, "Reply text", "Second thoughts")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Final")
    assert not stream.done()  # the SDK returns as soon as the headers come
    page.keyboard.press("Control+Enter")
    assert "".join(getattr(event, "delta", "") for event in settled(page, stream).result()) == "Final"
    assert [("Final" in each) for each in sent if "thoughts" in each or "Fin" in each] == [True]


def test_the_manuals_example_is_answered(console, server, caller, capsys):
    [example] = blocks("docs/console.md", "python")
    run = caller.start(exec, example.replace("http://localhost:8080", server.url), {})
    send(console, "I like it.")
    settled(console, run).result()
    assert capsys.readouterr().out == "I like it.\n"

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.conformance.report.runs import MARKUP, case, failing, finding, full_of_markup, run
from tests.playing import results_of
from wetcheck.planning.options import Options
from wetcheck.report.summary import NotMeasured
from wetcheck_server.faults import named
from wetcheck_server.server import Server
from wetcheck_server.settings import Settings
from wetcheck_server.turn import Reply

pytestmark = pytest.mark.browser

MIXED = run(case("basics/hello", api="chat"), failing(), case("tools/auto", via="openai"))


def listed(page):
    return [text.partition(" [")[0] for text in page.locator("#rows th").all_inner_texts()]


def test_a_cell_opens_the_request_the_offending_event_and_the_command(page, show):
    show(MIXED)
    assert page.inner_text("#headline .word") == "Does not conform"
    page.click("#rows .fail")
    assert page.locator(".events li").count() == 3
    assert page.inner_text(".offending pre") == "event: second\ndata: hello"
    assert page.inner_text(".reproduce").startswith('curl -N "$BASE_URL')
    assert '"n": 12345678901234567890.10' in page.inner_text("#evidence")
    page.reload()
    assert page.inner_text("#evidence-title") == "streaming/call [responses, http]"


def test_the_evidence_starts_with_the_gravest_finding(page, show):
    show(
        run(
            case(
                "a/b", "fail", [finding(excused="baseline"), finding(level="should", where="/a"), finding("chat.shape")]
            )
        )
    )
    page.click("#rows .fail")
    assert page.locator("#evidence .finding .level").all_inner_texts() == ["must", "should", "in the baseline"]


def test_markup_from_a_target_is_shown_and_never_run(page, show):
    show(full_of_markup(), not_measured=[NotMeasured("<img src=x>", "<img src=x>")])
    page.click(".cause [data-open]")
    assert '</script><img src=x onerror="document.title=1">' in page.inner_text(".offending pre")
    assert page.locator("img, a[href*=invalid]").count() == 0
    assert "\x1b" not in page.inner_text("body")
    page.keyboard.press("Escape")
    page.locator("[data-works]").last.click()
    assert len(listed(page)) == 1


async def judge_a_server_that_replies_in_markup():
    class Operator:
        def answer(self, turn):
            return Reply(MARKUP)

    async with Server(Settings(), Operator()) as server:
        server.faults = named(["responses-item-id-changes"])
        options = Options(base_url=server.url, operator="model", api=("responses",), via=("http",))
        return await results_of(options, "streaming/")


def test_a_real_run_marks_the_real_event_and_shows_its_markup_as_text(page, show):
    # Playwright has this thread's event loop.
    with ThreadPoolExecutor() as thread:
        show(thread.submit(asyncio.run, judge_a_server_that_replies_in_markup()).result())
    page.locator(".cause", has_text="item-id").get_by_role("button", name="Evidence").first.click()
    offending = page.locator(".offending", has_text="item-id").first.inner_text()
    assert "event: response.output_item.done" in offending and "</script><img src=x" in offending
    assert page.locator("img").count() == 0


def test_filters_narrow_the_cases(page, show):
    show(MIXED)
    assert listed(page) == ["streaming/call", "basics/hello", "tools/auto"]
    for name, value, expected in [("api", "chat", "basics/hello"), ("via", "openai", "tools/auto")]:
        page.select_option(f"[name={name}]", value)
        assert listed(page) == [expected]
        page.click("#clear")
    page.select_option("[name=topic]", "tools")
    assert listed(page) == ["tools/auto"]
    page.select_option("[name=outcome]", "fail")
    assert page.inner_text("#shown").startswith("0 of 3 cases")


def test_the_keyboard_searches_moves_opens_and_returns(page, show):
    show(MIXED, run(case("streaming/call"), name="Other"))
    page.keyboard.press("/")
    page.keyboard.type("KEEPS id")
    assert listed(page) == ["streaming/call"]
    page.focus("#clear")
    for key in "Tab", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert page.inner_text("#evidence-about") == "pass · Other"
    page.keyboard.press("Escape")
    expect(page.locator(":focus")).to_have_text("pass")


def test_the_matrix_labels_personas_and_what_was_not_measured(page, show):
    persona = run(case("streaming/call"), case("basics/hello", api="chat"), name="Groq", profile="groq", embedded=True)
    show(MIXED, persona, not_measured=[NotMeasured("vLLM", "wetcheck run --profile vllm")])
    heads = page.locator("#works thead th").all_inner_texts()
    assert heads[1] == "Reference server (groq persona)\nanswered by a script"
    assert "wetcheck run --profile vllm" in page.text_content(".verdict.absent")
    page.check("[name=differs]")
    assert listed(page) == ["streaming/call", "tools/auto"]


def test_ten_thousand_cases_draw_one_page_and_one_cause(page, show):
    show(run(*(case(f"a/{n}") for n in range(9800)), *(failing(f"b/{n}") for n in range(200))))
    assert page.inner_text("body").count("an item keeps its id") == 1
    assert page.evaluate("document.querySelectorAll('*').length") < 1000
    page.get_by_role("button", name="200 cases").click()
    page.click("#more")
    assert len(listed(page)) == 200 and page.is_hidden("#more")


def test_it_fits_a_phone_and_follows_dark_mode(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    background = "getComputedStyle(document.body).backgroundColor"
    for runs in [full_of_markup()], [MIXED, full_of_markup(), MIXED]:
        show(*runs)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light

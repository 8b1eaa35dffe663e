"""What a reader does with the page: Back, reload, links, the keyboard, searching and copying."""

import pytest
from playwright.sync_api import expect

from tests.conformance.report.runs import case, failing, finding, run

pytestmark = pytest.mark.browser

LONG = run(*(case(f"a/{number}") for number in range(300)), failing("tools/call", capability="tools"))


def test_back_closes_the_case_and_then_undoes_the_filter(page, show):
    show(LONG)
    page.click("[data-works='tool calls']")
    page.click("#rows .fail")
    page.go_back()
    expect(page.locator("#evidence")).to_be_hidden()
    expect(page.locator("#rows tr")).to_have_count(1)
    page.go_forward()
    expect(page.locator("#evidence")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#rows .fail")).to_be_focused()
    page.wait_for_url(lambda url: "case=" not in url)
    page.go_back()
    expect(page.locator("#rows tr")).to_have_count(100)


def test_filters_outlast_a_link_in_the_header_and_a_reload(page, show):
    show(LONG)
    page.fill("[name=search]", "tools")
    page.click("nav >> text=Cases")
    page.reload()
    expect(page.locator("[name=search]")).to_have_value("tools")
    expect(page.locator("#rows tr")).to_have_count(1)


def test_closing_a_linked_case_leads_to_its_row(page, show):
    show(LONG, address="#case=a/250 [responses, http]&in=0")
    page.click("#close")
    row = page.locator("#rows tr", has_text="a/250 ").locator("button")
    expect(row).to_be_focused()
    expect(row).to_be_in_viewport()


def test_tab_and_the_arrows_reach_every_cell_of_a_table_with_holes(page, show):
    runs = run(case("tools/a"), case("tools/c")), run(case("tools/b"), name="B"), run(case("tools/d"), name="C")
    show(*runs, address="#topic=tools")
    page.focus("#clear")
    for opener in page.locator("#rows button").all():
        page.keyboard.press("Tab")
        expect(opener).to_be_focused()
    for key in ["ArrowLeft"] * 2 + ["ArrowUp"] * 3:
        page.keyboard.press(key)
    expect(page.locator("#rows button").first).to_be_focused()


def test_a_cause_opens_an_exchange_that_shows_it_at_the_finding(page, show):
    crowded = case("a/kept", "fail", [finding("a.worse", harm="corrupts", event=1), finding()])
    show(run(failing("a/trimmed", evidence=[]), crowded))
    page.locator(".cause", has_text="item-id").get_by_role("button", name="Evidence").click()
    page.reload()
    first = page.locator(".finding").first
    expect(first).to_contain_text("responses.stream.item-id")
    expect(first.locator("pre")).to_have_text("event: second\ndata: hello")
    expect(first.locator("pre")).to_be_in_viewport()
    expect(page.locator(".offending")).to_have_count(1)


def test_a_search_finds_what_the_chosen_target_got(page, show):
    crashed = case("a/b", "fail", [finding(got="TypeError: no index")])
    show(run(crashed), run(case("a/b"), name="Other"))
    page.fill("[name=search]", "TypeError")
    for target, count in [("", 1), ("1", 0), ("0", 1)]:
        page.select_option("[name=run]", target)
        expect(page.locator("#rows tr")).to_have_count(count)


def test_one_row_holds_a_request_through_every_driver(page, show):
    show(run(case("a/b", via="openai"), failing("a/b")), run(case("a/b", via="anthropic"), name="Other"))
    expect(page.locator("#rows button")).to_have_text(["fail", "pass"])
    page.click("#rows .fail")
    page.click(".drivers button")
    expect(page.locator("#evidence-title")).to_have_text("a/b [responses, openai]")


def test_new_failures_stand_out_from_known_ones(page, show):
    known = [case(f"known/{number}", "fail", [finding("a.known", excused="baseline")]) for number in range(27)]
    show(run(*known, *(failing(f"new/{number}") for number in range(10))))
    expect(page.locator("#rows button")).to_have_text(["fail"] * 10 + ["known failure"] * 27)
    expect(page.locator("[data-group='New causes'] .cause")).to_have_count(1)
    page.select_option("[name=outcome]", "fail")
    expect(page.locator("#rows tr")).to_have_count(10)


def test_the_names_of_the_servers_stay_while_a_table_scrolls(page, show):
    show(LONG, run(case("a/1"), name="Other"))
    page.locator("#rows tr").nth(80).scroll_into_view_if_needed()
    expect(page.locator("#cases thead th", has_text="Other")).to_be_in_viewport()


def test_copy_as_an_issue_gives_what_was_sent_what_came_why_and_the_command(page, show):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    show(run(failing()))
    page.get_by_role("button", name="Copy as an issue").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    pieces = ["POST /v1/responses", '"model":"moses"', "event: second", "Why it matters", "client crashes", "curl -N"]
    assert [copied.index(piece) for piece in pieces] == sorted(copied.index(piece) for piece in pieces)

"""On a bad network the page says only what it knows."""

import pytest
from playwright.sync_api import expect

from tests.mockserver.console.serving import PASSWORD
from tests.mockserver.console.using import send, settled, sign_in, write

pytestmark = pytest.mark.browser


def lose_answer(route):
    route.fetch()
    route.abort()


@pytest.mark.parametrize("reload", [False, True])
def test_a_reply_whose_answer_was_lost_is_found_to_be_sent(ada, desk, reload):
    [call] = desk.queue(ada, "Question")
    ada.route("**/reply?*", lose_answer)
    ada.route("**/endings/*", lambda route: route.abort())
    send(ada, "Arrived")
    assert "Arrived" in settled(ada, call).result().text
    expect(ada.get_by_text("The page is asking the server")).to_be_visible()
    expect(ada.get_by_text("not sent")).to_have_count(0)
    ada.unroute("**/endings/*")
    ada.reload() if reload else desk.ask("Any news makes the page ask again.")
    expect(ada.get_by_text("Sent.", exact=True)).to_be_visible()
    expect(ada.get_by_text("unsent draft")).to_have_count(0)


def test_a_reply_that_never_arrived_is_not_taken_for_that_of_a_namesake(page, desk):
    sign_in(page, desk.url, "Ben")
    desk.queue(page, "Question")
    page.route("**/reply?*", lambda route: route.abort())
    send(page, "Lost")
    expect(page.get_by_text("It has not reached the server")).to_be_visible()
    desk.end_first("answered")
    expect(page.get_by_text("Ben answered this request. Your draft was not sent")).to_be_visible()


def test_a_decline_whose_answer_was_lost_is_found_to_be_done(ada, desk):
    desk.queue(ada, "Question")
    ada.route("**/decline?*", lose_answer)
    ada.on("dialog", lambda dialog: dialog.accept())
    ada.get_by_role("button", name="Decline").click()
    expect(ada.get_by_text("Declined.", exact=True)).to_be_visible()


def test_a_silent_network_shows_as_offline_until_it_is_back(page, desk):
    page.clock.install()
    sign_in(page, desk.url)
    desk.silent = True
    page.clock.run_for(31_000)
    expect(page.get_by_role("switch")).to_have_text("Offline")
    expect(page.get_by_text("callers cannot reach you")).to_be_in_viewport()
    desk.silent = False
    expect(page.get_by_role("switch")).to_have_text("Online")
    expect(page.get_by_text("callers cannot reach you")).to_be_hidden()


def test_a_sign_out_that_fails_changes_nothing(ada, desk):
    desk.queue(ada, "Question")
    write(ada, "Reply text", "Keep me")
    ada.on("dialog", lambda dialog: dialog.accept())
    ada.route("**/session", lambda route: route.abort())
    ada.get_by_role("button", name="Sign out").click()
    expect(ada.get_by_text("Signing out failed")).to_be_in_viewport()
    ada.unroute("**/session")
    ada.reload()
    expect(ada.get_by_label("Reply text")).to_have_value("Keep me")

    ada.route("**/session", lambda route: lose_answer(route) if route.request.method == "DELETE" else route.fallback())
    ada.get_by_role("button", name="Sign out").click()
    expect(ada.get_by_label("Password")).to_be_visible()


@pytest.mark.firefox
def test_a_double_click_on_sign_in_signs_in_once(page, desk):
    page.goto(f"{desk.url}/console/")
    page.get_by_label("Password").fill(PASSWORD)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    desk.silent = True
    page.get_by_role("button", name="Sign in").dblclick()
    page.get_by_label("Password").press("Enter")
    desk.silent = False
    expect(page.get_by_role("switch")).to_have_text("Online")
    assert len(posts) == 1


def test_an_offline_colleague_is_not_shown_as_having_a_request_open(ada, desk, browser):
    desk.queue(ada, "Question")
    with browser.new_context() as context:
        ben = sign_in(context.new_page(), desk.url, "Ben")
        expect(ada.get_by_text("also open: Ben")).to_be_visible()
        ben.get_by_role("switch").click()
        expect(ada.get_by_text("also open: Ben")).to_be_hidden()

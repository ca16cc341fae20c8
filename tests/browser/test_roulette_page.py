import pytest
from playwright.sync_api import expect

from tests.browser.steps import FAILED, PASSED, LostReplies, press, settle, tamper, verdict, visit
from tests.support.play import bet, starting_token

POCKET_UNDER_BALL = """() => {
  const { x, y, width, height } = document.getElementById("ball").getBoundingClientRect();
  return document.elementsFromPoint(x + width / 2, y + height / 2).find((node) => node.dataset.pocket).dataset.pocket;
}"""


@pytest.fixture
def table(page, server):
    """A guest who came through the lobby and bought 100.00 of chips."""
    page.goto(server.url)
    page.click("text=Play roulette")
    page.dblclick("#buy-in button")
    expect(page.locator("#balance")).to_have_text("100.00")
    settle(page)
    return page


def session_of(page):
    return page.evaluate("JSON.parse(localStorage['fairtable.roulette.session'])")


def spins_of(page, api):
    return api.call("roulette.ListSpins", session_of(page))["spins"]


def test_a_session_from_buy_in_to_cash_out(table, api):
    table.emulate_media(reduced_motion="no-preference")
    press(table, "[data-bet='0']", "[data-bet=odd]", "[data-bet='17']", "#undo", "#spin")
    (spin,) = spins_of(table, api)
    assert spin["bets"] == [bet(5, 0), bet(5, "odd")]
    assert table.evaluate(POCKET_UNDER_BALL) == table.inner_text("#recent") == str(spin["winningNumber"])
    title, checks = verdict(table)
    assert title == PASSED and "saw before you played" in checks

    table.emulate_media(reduced_motion="reduce")
    press(table, "#repeat", "#spin", "#end")
    last = spins_of(table, api)[0]
    assert last["bets"] == spin["bets"]
    expect(table.locator("#wallet-state")).to_contain_text(f"{900 + last['balance']:,.2f}")
    assert verdict(table)[0] == PASSED


@pytest.mark.parametrize("reload", [False, True])
def test_a_lost_reply_and_a_double_click_spin_once(table, api, reload):
    replies = LostReplies(table, "**/spin")
    press(table, "[data-bet=even]")
    table.dblclick("#spin")
    expect(table.locator("#connection")).to_be_visible()
    replies.restore()
    if reload:
        table.reload()
    expect(table.locator("#recent li")).to_have_count(1)
    (spin,) = spins_of(table, api)
    assert len(replies.request_ids) > 1
    expect(table.locator("#balance")).to_have_text(f"{spin['balance']:.2f}")


def test_a_buy_in_whose_connection_broke_is_found_after_a_reload(page, server, errors):
    def cut(route):
        route.fetch()
        route.abort("connectionreset")

    visit(page, f"{server.url}/roulette")
    page.route("**/create", cut, times=1)
    with page.expect_event("requestfailed"):
        page.click("#buy-in button")
    page.reload()
    settle(page)
    press(page, "#end")
    expect(page.locator("#wallet-state")).to_contain_text("1,000.00")
    errors[:] = [error for error in errors if "ERR_CONNECTION_RESET" not in error]


def test_a_changed_number_fails_verification(table):
    tamper(table, "**/spin", lambda reply: reply.update(winningNumber=(reply["winningNumber"] + 1) % 37))
    press(table, "[data-bet=odd]", "#spin")
    title, checks = verdict(table)
    assert title == FAILED and "not the number that you were shown" in checks


def test_an_insecure_page_says_why_it_cannot_verify(table):
    table.evaluate("Object.defineProperty(window, 'isSecureContext', { value: false })")
    press(table, "[data-bet=odd]", "#spin", "#history button")
    expect(table.locator("#problem")).to_contain_text("only on a secure page")


def test_a_jwt_pasted_in_the_lobby_ends_with_a_receipt(page, live_server):
    visit(page, live_server.url)
    page.click("summary")
    page.fill("form[data-table] input", starting_token(7))
    page.keyboard.press("Enter")
    press(page, "#redeem button", "[data-bet=odd]", "[data-bet=even]")
    expect(page.locator("#problem")).to_have_text("You have only 2.00 left to put down.")
    press(page, "#end")
    assert page.input_value("#receipt").count(".") == 2


def test_a_spin_on_positions_that_the_table_lacks_is_verified(table, api):
    api.call("roulette.Spin", session_of(table), bets=[bet(1, [1, 0]), bet(1, "red"), bet(1, "black")])
    table.reload()
    expect(table.locator("#history")).to_contain_text("3.00 on 0-1, red, black")
    settle(table)
    assert verdict(table)[0] == PASSED
    expect(table.locator("#repeat")).to_be_disabled()


def test_chips_on_one_position_share_its_limit(page, server):
    visit(page, f"{server.url}/roulette#token={starting_token(20_000)}")
    press(page, "#redeem button", "#rack button:last-child", *["[data-bet=odd]"] * 21)
    expect(page.locator("#problem")).to_have_text("One position takes at most 10,000.00.")
    press(page, "[data-bet=even]", "#spin")
    expect(page.locator("#history")).to_contain_text("10,500.00 on odd, even")

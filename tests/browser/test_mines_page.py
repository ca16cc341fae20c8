from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.browser.steps import FAILED, PASSED, LostReplies, press, settle, tamper, verdict, visit
from tests.support.api import HttpApi
from tests.support.platform import fail_before
from tests.support.play import guest, wallet_balance
from tests.support.server import Server

DENY_STORAGE = """
if (window.parent !== window) for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("denied", "SecurityError"); } });
}
"""


def find_a_gem(page):
    """Plays until a round has one safe tile. Returns the number of rounds that it took."""
    page.select_option("#mine-count", "1")
    for rounds in range(1, 10):
        press(page, "#start", ".tile")
        if page.is_visible("#cash-out"):
            return rounds
    raise AssertionError("nine mines in a row")


def test_a_round_in_the_platforms_frame_survives_a_reload_without_storage(page, platform, live_server):
    page.add_init_script(DENY_STORAGE)
    referrers = []
    page.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    page.goto(platform.url)
    expect(page.frame_locator("#game").locator("#start")).to_be_visible()
    frame = page.query_selector("#game").content_frame()
    token = page.get_attribute("#game", "src").partition("token=")[2]
    before = platform.balance(token)
    rounds = find_a_gem(frame)

    with frame.expect_navigation():
        frame.evaluate("location.reload()")
    expect(frame.locator(".tile.picked")).to_have_count(1)
    settle(frame)
    press(frame, "#cash-out")

    after = before - 5 * rounds + Decimal("5.05")
    assert platform.balance(token) == after
    expect(page.locator("#balance")).to_contain_text(str(after % 1000))
    title, checks = verdict(frame)
    assert title == PASSED and "saw before you played" in checks
    assert token not in live_server.log() + "".join(referrers)


def test_a_foreign_origin_cannot_frame_the_game(page, errors, platform, live_server):
    # The same launch page under another name is another origin.
    page.goto(platform.url.replace("127.0.0.1", "localhost") + "/nothing")
    errors.clear()
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.set_content(f'<iframe src="{live_server.url}/?token={platform.session()}"></iframe>')
    assert page.frames[1].locator("#board").count() == 0
    errors.clear()


@pytest.mark.parametrize("reload", [False, True])
def test_a_lost_reply_and_a_double_click_bet_once(page, server, api, reload):
    token = guest(api)
    visit(page, f"{server.url}/#token={token}")
    replies = LostReplies(page, "**/round/start")
    page.dblclick("#start")
    expect(page.locator("#connection")).to_be_visible()
    replies.restore()
    if reload:
        page.reload()
    expect(page.locator("#call")).to_have_text("Pick a tile.")
    assert len(replies.request_ids) > 1 and len(set(replies.request_ids)) == 1
    assert wallet_balance(api, token) == 95


def test_a_double_click_on_cash_out_starts_no_new_round(page, server, api):
    token = guest(api)
    visit(page, f"{server.url}/?token={token}")
    rounds = find_a_gem(page)
    press(page, "#cash-out")
    page.locator("#start").evaluate("button => button.dispatchEvent(new MouseEvent('click', {detail: 2}))")
    settle(page)
    assert wallet_balance(api, token) == 100 - 5 * rounds + Decimal("5.05")


def test_a_board_from_another_seed_fails_verification(page, server, api):
    """The substitute is a true round, so only the commitment seen before the bet gives it away."""
    other = guest(api)
    round_id = api.call("mines.StartRound", token=other, betAmount=1, mineCount=24)["roundId"]
    api.call("mines.RevealTile", roundId=round_id, tileIndex=0)
    proof = api.call("mines.GetRound", roundId=round_id)["proof"]
    visit(page, f"{server.url}/mines")
    tamper(page, "**/mines/history", lambda reply: reply["rounds"][0].update(proof=proof))
    page.select_option("#mine-count", "24")
    press(page, "#start", ".tile")
    title, checks = verdict(page)
    assert title == FAILED
    assert "hashes to its commitment" in checks and "not the commitment that this page saw" in checks


def test_a_pending_win_is_shown_and_then_arrives(page, platform, live_server):
    token = platform.session(100)
    visit(page, f"{live_server.url}/?token={token}")
    rounds = find_a_gem(page)
    platform.disturb(token, "credit", fail_before)
    press(page, "#cash-out")
    expect(page.locator("#call")).to_contain_text("on its way")
    platform.disturb(token, "credit", None)
    expect(page.locator("#balance")).to_have_text(str(100 - 5 * rounds + Decimal("5.05")))


def test_a_pasted_token_and_the_keyboard_are_enough(page, platform, live_server):
    token = platform.session(100)
    visit(page, live_server.url)
    page.fill("#wallet-form input", f" {token} ")
    press(page, "#wallet-form button")
    visit(page, f"{live_server.url}/mines")
    page.fill("#stake", "0.001")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("Give the stake as an amount")
    page.fill("#stake", " 0,29 ")
    for key in ("Enter", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
        settle(page)
    with HttpApi(live_server) as api:
        (played,) = api.call("mines.ListRounds", token=token)["rounds"]
    assert (played["betAmount"], played["revealed"]) == (Decimal("0.29"), [6])


def test_the_page_shows_only_what_the_cap_lets_a_stake_win(page, tmp_path):
    with Server(tmp_path, "--demo", env={"MAX_STAKE": 5, "MAX_PAYOUT": "5.27"}) as server, HttpApi(server) as api:
        token = guest(api)
        visit(page, f"{server.url}/?token={token}")
        rungs = page.locator("#ladder li")
        expect(rungs).to_have_count(0)
        press(page, "#start")
        expect(page.locator("#problem")).to_contain_text("Lower the stake, or choose fewer mines")
        assert (page.inner_text("#next-multiplier"), wallet_balance(api, token)) == ("–", 100)

        page.select_option("#mine-count", "1")
        expect(rungs).to_contain_text(["1.01", "1.05"])
        expect(rungs).to_have_count(2)
        page.fill("#stake", "5.01")
        expect(rungs).to_have_count(1)
        page.fill("#stake", "5")
        while "You win" not in page.inner_text("#call"):
            find_a_gem(page)
            press(page, ".tile:not(.picked)")
        expect(page.locator("#call")).to_contain_text("You win 5.27! The round ends here")
        expect(page.locator("#balance")).to_have_text(f"{wallet_balance(api, token):.2f}")
        assert verdict(page)[0] == PASSED


def test_no_token_or_round_id_is_sent_in_an_address(page, server, api):
    token, addresses = guest(api), []
    page.on("request", lambda request: addresses.append(request.url.partition("#")[0]))
    visit(page, f"{server.url}/#token={token}")
    press(page, "#start")
    round_id = api.call("mines.GetCurrentRound", token=token)["round"]["roundId"]
    press(page, ".tile")
    assert f"{server.url}/round/state" in addresses
    assert [address for address in addresses if token in address or round_id in address] == []

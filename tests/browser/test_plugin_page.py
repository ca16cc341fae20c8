"""A plug-in's own page, on the shared layout and modules."""

from decimal import Decimal

from playwright.sync_api import expect

from tests.browser.steps import press, settle, visit
from tests.support.plugins import limbo_settings
from tests.support.server import Server


def test_limbo_is_reached_from_the_lobby_and_played(page, tmp_path):
    with Server(tmp_path, "--demo", env=limbo_settings(tmp_path / "plugins")) as server:
        page.goto(server.url)
        page.click("text=Play Limbo")
        settle(page)
        press(page, "#bet button")
        multiplier, _, result = page.inner_text("#call").partition("×. ")
        won = Decimal(multiplier.replace(",", "")) >= 2
        assert result == ("You win 10.00." if won else "You lose.")
        visit(page, f"{server.url}/limbo")
        expect(page.locator("#balance")).to_have_text("1,005.00" if won else "995.00")

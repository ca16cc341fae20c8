"""What every game for money promises, whatever its shape."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar

import pytest

from fairtable.attempts import new_request_id
from fairtable_server.engine.shapes import StakedGame
from fairtable_server.testing.api import Refused, at_once, to_json
from fairtable_server.testing.contract.casino import BALANCE, CAP, Casino
from fairtable_server.testing.contract.checks import check_books, check_declared_payouts
from fairtable_server.testing.contract.leaks import shows_seed
from fairtable_server.testing.contract.players import Player
from fairtable_server.testing.platform import Platform, fail_after, fail_before
from fairtable_server.testing.server import Settings, wait_until

_CENT = Decimal("0.01")


def refusal_of(action: Any, *arguments: Any) -> Refused:
    with pytest.raises(Refused) as caught:
        action(*arguments)
    return caught.value


class MoneyContract:
    """A class's tests share one server on each wallet. Each test has players of its own."""

    game: ClassVar[StakedGame[Any, Any]]
    # In whole units. Twice as much must be a valid stake too.
    stake: ClassVar[Decimal] = Decimal(5)

    def new_player(self, casino: Casino, balance: int = BALANCE) -> Player:
        raise NotImplementedError

    @pytest.fixture(scope="class")
    @classmethod
    def server_settings(cls) -> Settings:
        """More of the servers' environment. They import from where the tests do."""
        return {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}

    @pytest.fixture(scope="class")
    @classmethod
    def casinos(
        cls, tmp_path_factory: pytest.TempPathFactory, server_settings: Settings
    ) -> Iterator[dict[str, Casino]]:
        new_folder = partial(tmp_path_factory.mktemp, cls.game.name)
        with (
            Platform(new_folder()) as platform,
            closing(Casino(cls.game, new_folder(), server_settings)) as built_in,
            closing(Casino(cls.game, new_folder(), server_settings, platform)) as on_platform,
        ):
            yield {"built-in": built_in, "platform": on_platform}

    @pytest.fixture(params=["built-in", "platform"])
    def casino(self, request: pytest.FixtureRequest, casinos: dict[str, Casino]) -> Casino:
        return casinos[request.param].start()

    @pytest.fixture
    def built_in(self, casinos: dict[str, Casino]) -> Casino:
        return casinos["built-in"].start()

    @pytest.fixture
    def on_platform(self, casinos: dict[str, Casino]) -> Casino:
        return casinos["platform"].start()

    def test_repeats_get_the_first_answer_and_move_money_once(self, casino: Casino) -> None:
        player = self.new_player(casino)
        player.copies = 4
        player.play_until_paid()
        player.copies = 1
        request_id, first_answer = next(iter(player.payments.items()))
        assert player.pay_in(request_id=request_id) == first_answer
        assert refusal_of(player.pay_in, 2 * self.stake, request_id).code == 409
        check_books(player)

    def test_racing_bets_are_each_played_once_or_refused(self, casino: Casino) -> None:
        player = self.new_player(casino)
        for answer in at_once([player.pay_in] * 6):
            if isinstance(answer, Refused):
                assert answer.code == 409
            else:
                player.finish(answer)
        assert player.payments
        check_books(player)

    def test_a_bet_beyond_the_balance_moves_nothing(self, casino: Casino) -> None:
        player = self.new_player(casino, int(self.stake))
        assert refusal_of(player.pay_in, 2 * self.stake).reason == "INSUFFICIENT_FUNDS"
        assert not player.movements() and not player.plays()

    def test_a_debit_whose_reply_is_lost_is_returned(self, on_platform: Casino) -> None:
        player, request_id = self.new_player(on_platform), new_request_id()
        on_platform.platform.disturb(player.token, "debit", fail_after)
        assert refusal_of(player.pay_in, None, request_id).reason == "WALLET_UNAVAILABLE"
        wait_until(lambda: not on_platform.admin("ListUnsettled")["plays"], what="the rollback")
        on_platform.platform.disturb(player.token, "debit", None)
        player.finish(player.pay_in(request_id=request_id))
        check_books(player, rolled_back=1)

    def test_a_credit_that_fails_or_goes_unanswered_is_pending_and_paid_once(self, on_platform: Casino) -> None:
        platform = on_platform.platform
        players = {failure: self.new_player(on_platform) for failure in (fail_before, fail_after)}
        try:
            for failure, player in players.items():
                platform.disturb(player.token, "credit", failure)
                reply = player.play_until_paid()
                assert reply.get("pending") is True, "the reply must say that its payout is pending"
                assert "newBalance" not in reply
        finally:
            for player in players.values():
                platform.disturb(player.token, "credit", None)
        for player in players.values():
            check_books(player)
            assert len({call["transactionId"] for call in platform.calls_of(player.token, "credit")}) == 1

    def test_no_win_is_cut_and_none_passes_the_cap(self, built_in: Casino) -> None:
        player = self.new_player(built_in)
        taken, refused = self.stake, Decimal(CAP)
        while refused - taken > _CENT:
            stake = ((taken + refused) / 2).quantize(_CENT)
            try:
                player.play(stake)
                taken = stake
            except Refused as refusal:
                assert refusal.reason == "PAYOUT_CAP_EXCEEDED"
                refused = stake
        for stake in (taken, self.stake):
            player.play_until_paid(stake)
        player.reveal()
        for row in player.rows():
            check_declared_payouts(built_in, row)
        check_books(player)

    def test_no_seed_shows_while_play_depends_on_it(self, casino: Casino) -> None:
        player = self.new_player(casino)
        paid_in = player.open_play()
        shown = player.look_around()
        player.finish(paid_in)
        player.reveal()
        proof = player.records()[0]["proof"]
        assert proof["serverSeedHash"] in to_json(shown).decode()
        assert not shows_seed([shown, casino.server.log()], proof["serverSeed"]), "the seed showed too early"
        assert shows_seed(player.look_around(), proof["serverSeed"])

    def test_history_exports_totals_audit_and_verify_agree(self, casino: Casino) -> None:
        player, game, folder = self.new_player(casino), self.game.name, casino.server.folder
        for _ in range(5):
            player.play()
        player.play_until_paid()
        player.reveal()
        check_books(player)

        exported = casino.listed("ExportRounds", "rounds", game=game)
        own = [row for row in exported if row["player"] == player.name]
        assert sorted(map(to_json, own)) == sorted(map(to_json, player.rows()))
        counted = [row for row in exported if row["state"] not in ("open", "refunded")]
        (total,) = casino.admin("GetTotals", game=game)["games"]
        sums = [sum(row[field] for row in counted) for field in ("stake", "payout")]
        assert [total["rounds"], total["stake"], total["payout"]] == [len(counted), *sums]

        (folder / "history.json").write_bytes(b"\n".join(map(to_json, player.history())))
        (folder / "export.json").write_bytes(b"\n".join(map(to_json, own)))
        commands = (["verify", "history.json", "export.json"], ["audit"])
        verified, audited = at_once([partial(casino.server.command, *command) for command in commands])
        assert _said(verified) == f"{2 * len(own)} verified, 0 failed, 0 not verifiable\n", "verify disagrees"
        assert _said(audited).endswith("The books add up.\n"), "the audit disagrees"


def _said(result: subprocess.CompletedProcess[str] | Refused) -> str:
    assert not isinstance(result, Refused)
    return result.stdout + result.stderr


class IdleContract(MoneyContract):
    """For a game whose play stays open between calls."""

    def test_idle_play_is_settled_once_after_a_crash(self, casino: Casino) -> None:
        players = [self.new_player(casino) for _ in range(2)]
        for moves, player in enumerate(players):
            player.open_play(moves)
        casino.close()
        with closing(casino.start(IDLE_HOURS=1e-6)):

            def settled() -> bool:
                # It reviews at once what `settle` would within a minute.
                casino.admin("RunJob", name="count")
                return all("paidOut" in play for player in players for play in player.plays())

            wait_until(settled, what="idle play to end")
            for player in players:
                check_books(player)
                for row in player.rows():
                    check_declared_payouts(casino, row)

"""The contract of a RoundGame."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from fairtable_server.core.fair import Chance
from fairtable_server.engine.rounds.records import ROUND_NONCE
from fairtable_server.testing.api import Json, Refused, at_once, to_json
from fairtable_server.testing.contract.casino import BALANCE, Casino, pages
from fairtable_server.testing.contract.checks import check_books, stated_play
from fairtable_server.testing.contract.leaks import places_showing
from fairtable_server.testing.contract.money import IdleContract, refusal_of
from fairtable_server.testing.contract.players import MOST_PLAYS, WalletPlayer
from fairtable_server.testing.contract.wallet_bets import WalletContract

# A field that only happens to equal a hidden coin's side does so in all of this many rounds once in a million runs.
_ROUNDS_SEARCHED = 20


class RoundPlayer(WalletPlayer):
    choose: Callable[[Json], tuple[str, Json]]

    def round(self, started: Json) -> Json:
        return self.call("GetRound", roundId=started["roundId"])

    def is_open(self, started: Json) -> bool:
        current = self.call("GetCurrentRound", token=self.token).get("round")
        return current is not None and current["roundId"] == started["roundId"]

    def next_move(self, started: Json) -> Callable[[], Json]:
        rpc, fields = self.choose(self.round(started))
        return partial(self.change, rpc, roundId=started["roundId"], **fields)

    def finish(self, paid_in: Json) -> Json:
        reply = paid_in
        while self.is_open(paid_in):
            reply = self.next_move(paid_in)()
        return reply

    def open_play(self, moves: int = 0) -> Json:
        for _ in range(MOST_PLAYS):
            if self.is_open(started := self.pay_in()):
                break
        for _ in range(moves):
            if self.is_open(started):
                self.next_move(started)()
        return started

    def history(self) -> list[Json]:
        return pages(partial(self.call, "ListRounds", token=self.token))

    def next_draw(self) -> tuple[str, int]:
        return self.call("GetCurrentRound", token=self.token)["nextServerSeedHash"], ROUND_NONCE


class RoundContract(IdleContract, WalletContract):
    """A subclass gives `game`, `bet`, `move` and `hidden`."""

    def move(self, record: Json) -> tuple[str, Json]:
        """The RPC of the next move or of a cash-out in this open round, and its JSON fields without the round's id."""
        raise NotImplementedError(f"{type(self).__name__} lacks move(record)")

    def hidden(self, record: Json) -> object:
        """From a finished round: a value, or a list of values, that was secret for as long as it was open."""
        raise NotImplementedError(f"{type(self).__name__} lacks hidden(record)")

    def new_player(self, casino: Casino, balance: int = BALANCE) -> RoundPlayer:
        player = RoundPlayer(casino, self.stake, balance, self.bet)
        player.choose = self.move
        return player

    def test_racing_moves_pay_once(self, casino: Casino) -> None:
        player = self.new_player(casino)
        for _ in range(3):
            started = player.open_play()
            assert refusal_of(player.pay_in).reason == "ROUND_ALREADY_OPEN"
            while player.is_open(started):
                answers = at_once([player.next_move(started)] * 4)
                codes = [answer.code for answer in answers if isinstance(answer, Refused)]
                assert len(codes) < len(answers) and set(codes) <= {400, 409}
        check_books(player)

    def test_nothing_hidden_shows_while_a_round_is_open(self, built_in: Casino) -> None:
        leaks: Counter[str] = Counter()
        secrets = set()
        for _ in range(_ROUNDS_SEARCHED):
            player, log_start = self.new_player(built_in), len(built_in.server.log())
            started, moments = player.open_play(), []
            while player.is_open(started):
                move = player.next_move(started)
                refusal_of(player.pay_in)
                moments.append([*player.look_around(), ("the log", built_in.server.log()[log_start:])])
                player.seen.clear()
                move()
            secrets.add(to_json(hidden := self.hidden(player.round(started))))
            leaks.update(
                {
                    f"{when}: {place}"
                    for when, moment in (("at the start", moments[0]), ("before the end", moments[-1]))
                    for source, shown in moment
                    for place in places_showing(shown, source, hidden)
                }
            )
        assert len(secrets) > 1, "hidden() gives the same for every round"
        assert not [place for place, rounds in leaks.items() if rounds == _ROUNDS_SEARCHED], "hidden state shows"

    def test_a_round_that_can_be_refunded_has_shown_nothing(self, built_in: Casino) -> None:
        """Otherwise a player could leave every bad deal until it is refunded."""
        player, rulebook = self.new_player(built_in), self.game.rulebook
        player.play()
        bet, stated = stated_play(built_in, player.rows()[0])
        rules: Any = rulebook.rules
        deals = [rulebook.begin(bet, stated.terms, Chance(str(seed), "", ROUND_NONCE)) for seed in range(100)]
        refundable = [deal.shown for deal in deals if deal.ending is None and rules.worth(deal.shown) is None]
        assert all(shown == refundable[0] for shown in refundable), "worth() is None after a deal that shows a draw"

"""What must hold of a player's play once it is over."""

from typing import Any

import msgspec

from fairtable_server.core.fair import Chance
from fairtable_server.core.money import parse_cents
from fairtable_server.engine.rows import RowReplay
from fairtable_server.engine.rules import RoundRules
from fairtable_server.testing.api import Json
from fairtable_server.testing.contract.casino import CAP, Casino
from fairtable_server.testing.contract.players import Player
from fairtable_server.testing.server import wait_until


def check_books(player: Player, rolled_back: int = 0) -> None:
    """The wallet moved exactly what the history says, with one debit and at most one credit for each payment in."""

    def settled() -> bool:
        unsettled = player.casino.listed("ListUnsettled", "plays")
        retried = any(player.name in play["players"] for play in unsettled)
        return not retried and all(play["wallet"]["state"] != "crediting" for play in player.plays())

    wait_until(settled, what="the wallet to be settled")
    plays, movements, records = player.plays(), player.movements(), player.records()
    assert len(plays) == len(player.payments), "each accepted bet must be played once"
    returned = [amount for kind, amount in movements if kind == "rollback"]
    assert len(returned) == rolled_back
    due = [("debit", -play["paidIn"]) for play in plays]
    due += [("credit", play["paidOut"]) for play in plays if play["paidOut"]]
    due += [movement for amount in returned for movement in (("debit", -amount), ("rollback", amount))]
    assert sorted(movements) == sorted(due), "the wallet's movements differ from the play"
    rows = player.rows()
    assert sum(amount for _, amount in movements) == sum(row["payout"] - row["stake"] for row in rows)
    shown = [(each["proof"]["serverSeedHash"], each["proof"]["nonce"], each.get("payout", 0)) for each in records]
    paid = [(row["serverSeedHash"], row["nonce"], row["payout"]) for row in rows]
    assert sorted(shown) == sorted(paid), "the history shows other payouts than were paid"
    assert len({draw[:2] for draw in paid}) == len(paid), "a seed and a nonce were used twice"


def stated_play(casino: Casino, row: Json) -> tuple[Any, RowReplay]:
    """A row's bet as the rules take it, and its terms and moves."""
    stated = msgspec.json.decode(row["replay"], type=RowReplay)
    return casino.game.rulebook.read_bet(stated.bet), stated


def check_declared_payouts(casino: Casino, row: Json) -> None:
    """Plays a row with a revealed seed again, and holds each step to the most that the rules had declared for it."""
    rulebook = casino.game.rulebook
    rules, (bet, stated) = rulebook.rules, stated_play(casino, row)
    replay = rulebook.begin(bet, stated.terms, Chance(row["serverSeed"], row["clientSeed"], row["nonce"]))
    most_cents = rules.most_it_pays(bet, stated.terms)
    if isinstance(rules, RoundRules):
        for number, move in enumerate(stated.moves):
            next_cents = rules.most_after_next_move(replay.shown)
            replay = replay.move(rulebook.read_move(move))
            most_cents = next_cents if number else min(most_cents, next_cents)
            assert (rules.worth(replay.shown) or 0) <= most_cents, "a move won more than the rules declared"
        replay = replay if replay.ending else replay.stop()
    assert parse_cents(row["payout"]) == replay.payout_cents, "the payout is not what the rules give"
    assert parse_cents(row["payout"]) <= most_cents or replay.refunded, "it paid more than the rules declared"
    assert row["payout"] <= CAP, "it paid more than the cap"

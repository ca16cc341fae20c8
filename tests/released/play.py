"""Plays the games of the last release with whichever client is on PYTHONPATH. Usage: play.py HOST:PORT"""

import sys
from decimal import Decimal
from pathlib import Path

import pytest

import fairtable
from fairtable import BetForm, Client, errors


def roulette(client):
    table = client.roulette.with_token(client.roulette.create_session("testing", balance=100).session_id)
    bets = [BetForm("0.29", 17), BetForm(5, "odd"), BetForm(1, "even")]
    spin = table.spin(bets, winning_number=17, request_id="first")
    assert [(bet.bet_type, bet.payout) for bet in spin.winning_bets] == [(17, Decimal("10.44")), ("odd", 10)]
    assert table.spin(bets, winning_number=17, request_id="first") == spin
    with pytest.raises(errors.InsufficientFunds):
        table.spin([BetForm(500, 7)])
    assert [record.bets for record in table.list_spins()] == [bets]
    assert table.end_session().end_balance == Decimal("114.15")


def mines(client):
    game = client.mines.with_token(client.demo.create_guest(balance=500).token)
    lost = 0
    while True:
        round_id = game.start_round(5, 5).round_id
        with pytest.raises(errors.NothingRevealed):
            game.cash_out(round_id)
        if game.reveal_tile(round_id, 0).result == "safe":
            break
        lost += 1
    paid = game.cash_out(round_id)
    assert (paid.payout, paid.new_balance) == (Decimal("6.06"), Decimal("501.06") - 5 * lost)
    assert [played.state for played in game.list_rounds()] == ["cashed_out"] + ["lost"] * lost


def poker(client):
    players = [client.poker.create_user(name, f"{name}@example.com") for name in ("ann", "bob")]
    seats = {player.name: client.poker.with_token(player.token) for player in players}
    key = seats["ann"].new_game("ann", "bob").game_urlsafe_key
    hands = []
    for name, seat in seats.items():
        dealt = seat.get_user_hand(name, key).cards
        hands.append(seat.make_move(name, key, card_ids_to_exchange=[dealt[4].card_id]).cards)
        assert hands[-1][:4] == dealt[:4] and hands[-1][4] != dealt[4]
    [game] = seats["bob"].get_game_history("bob")
    assert [game.player_one_end_hand, game.player_two_end_hand] == hands
    assert sum(rank.points for rank in client.poker.get_user_rankings()) == 4


if __name__ == "__main__":
    print(Path(fairtable.__file__).parent)
    with Client(sys.argv[1]) as connection:
        for play in (roulette, mines, poker):
            play(connection)
            print(play.__name__)

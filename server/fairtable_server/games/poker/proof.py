"""Poker for `fairtable verify`."""

from collections.abc import Iterable, Iterator, Sequence

from fairtable.poker.v1 import poker_pb2 as pb
from fairtable_server.core.cards import CARD_IDS, DECK_SIZE, Cards, card_ids, rank_name, suit_name
from fairtable_server.core.fair import Chance
from fairtable_server.core.hands import rank_of
from fairtable_server.engine.verify.verdicts import (
    SEED_VALUES,
    Verdict,
    commitment_faults,
    differs,
    single_use_verdicts,
)
from fairtable_server.games.poker import rules

_PLAYERS = ("player_one", "player_two")

Game = pb.GameHistoryForm


def show_draw(chance: Chance) -> str:
    deck = tuple(chance.take(DECK_SIZE, rules.CARDS_DRAWN))
    one, two = (rules.starting_hand(deck, seat) for seat in rules.SEATS)
    parts = {"Player one": one, "Player two": two, "Replacements": deck[len(one + two) :]}
    lines = [f"{name}: {' '.join(card_ids(cards))}" for name, cards in parts.items()]
    return "\n".join([*lines, "The same cards as numbers, 4 * rank + suit:", " ".join(map(str, deck))])


def check(forms: Iterable[pb.GameHistoryForms | Game]) -> list[Verdict]:
    games = (game for form in forms for game in ([form] if isinstance(form, Game) else form.games))
    return single_use_verdicts(map(_verdict, games))


def _verdict(game: Game) -> Verdict:
    obstacle = "" if game.game_over else "the game is open, so its seed is not revealed yet"
    return Verdict(f"game {game.game_urlsafe_key}", game.proof.server_seed_hash, list(_faults(game)), obstacle)


def _faults(game: Game) -> Iterator[str]:
    proof = game.proof
    yield from differs("game", repr(game.game), repr("poker"), "this is a game of")
    # A server that could choose the nonce could choose the deal.
    yield from differs("proof.nonce", proof.nonce, rules.NONCE, "every game is dealt with")
    combined = rules.combined_client_seed((game.player_one_client_seed, game.player_two_client_seed))
    source = "`player_one_client_seed` and `player_two_client_seed` make"
    yield from differs("proof.client_seed", repr(proof.client_seed), repr(combined), source)
    if game.player not in (game.player_one, game.player_two):
        yield "`player` is neither `player_one` nor `player_two`"
    if not game.game_over:
        if proof.server_seed or game.winner:
            yield "`game_over` is false, but the game shows `proof.server_seed` or `winner`"
    elif not proof.server_seed:
        yield "`proof.server_seed` is withheld, though `game_over` is true"
    else:
        yield from commitment_faults(proof.server_seed_hash, proof.server_seed)
        yield from _play_faults(game, rules.shuffle(proof.server_seed, proof.client_seed))


def _play_faults(game: Game, deck: Cards) -> Iterator[str]:
    exchanges: list[list[int]] = []
    for seat, player in enumerate(_PLAYERS):
        dealt = rules.starting_hand(deck, seat)
        yield from _hand_faults(game, f"{player}_start_hand", dealt, f"{SEED_VALUES} deal")
        stated = list(getattr(game, f"{player}_discards"))
        given_up = [card for card in dealt if CARD_IDS[card] in stated]
        if stated != card_ids(given_up):
            yield f"`{player}_discards` are not cards of that player's deal, each once and in the order dealt"
        if len(exchanges) == seat and (stated or getattr(game, f"{player}_end_hand")):
            exchanges.append(given_up)
        elif stated:
            yield f"`{player}_discards` is not empty, though `player_one_end_hand` shows no first move"

    hands = rules.ending_hands(deck, exchanges)
    for seat, player in enumerate(_PLAYERS):
        hand = hands[seat] if seat < len(hands) else ()
        yield from _hand_faults(game, f"{player}_end_hand", hand, f"the deck and `{player}_discards` give")
        rank = rank_of(hand) if hand else ""
        field = f"{player}_hand_rank"
        yield from differs(field, repr(getattr(game, field)), repr(rank), f"`{player}_end_hand` should be")
    yield from _result_faults(game, hands)


def _hand_faults(game: Game, field: str, cards: Cards, source: str) -> Iterator[str]:
    stated = getattr(game, field)
    due = [(rank_name(card), suit_name(card)) for card in cards]
    if [form.card_id for form in stated] != card_ids(cards):
        yield from differs(field, [form.card_id for form in stated], card_ids(cards), source)
    elif [(form.name, form.suit) for form in stated] != due:
        yield f"`{field}` holds a card whose `name` or `suit` does not fit its `card_id`"


def _result_faults(game: Game, hands: Sequence[Cards]) -> Iterator[str]:
    names = (game.player_one, game.player_two)
    scored = (game.player_one_points, game.player_two_points)
    showdown = len(hands) == len(names)
    if showdown + game.is_forfeit + game.is_void != 1:
        yield "a game ends in one way alone: `is_forfeit`, `is_void`, or a `player_two_end_hand`"
        return
    if game.active_player:
        yield "`active_player` is set, though `game_over` is true"
    if showdown:
        winner, source = rules.winning_seat(hands), "the end hands give"
    elif game.is_forfeit:
        # Nothing proves who gave up, so the record can only be held against itself.
        winner, source = scored.index(max(scored)), "`is_forfeit`, `player_one_points` and `player_two_points` give"
    else:
        winner, source = None, "`is_void` gives"
    if game.winner != ("" if winner is None else names[winner]):
        yield f"`winner` is {game.winner!r}, but {source} {'none' if winner is None else f'`{_PLAYERS[winner]}`'}"
    for seat, player in enumerate(_PLAYERS):
        yield from differs(f"{player}_points", scored[seat], 0 if game.is_void else rules.points(seat, winner), source)

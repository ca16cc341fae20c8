"""Roulette's own records become the engine's sessions, plays, seeds and tokens."""

from functools import partial

from msgspec.structs import asdict, replace

from fairtable_server.core.money import MAX_CENTS
from fairtable_server.core.vault import Vault
from fairtable_server.engine.replay import to_text
from fairtable_server.engine.sessions.records import RetiredSeed, Session, SessionPlay, UsedToken, token_key
from fairtable_server.engine.terms import Terms
from fairtable_server.games.roulette.rules import Chip
from fairtable_server.maintenance.upgrade.to_format_2.old_records import (
    RoulettePlay,
    RouletteSeed,
    RouletteSession,
    RouletteToken,
)
from fairtable_server.maintenance.upgrade.to_format_2.rewriting import replace_kind
from fairtable_server.maintenance.upgrade.to_format_2.stakes import Stakes
from fairtable_server.ports.store import Store, Transaction

GAME = "roulette"
# Format 1 did not keep the cap that admitted a spin. It never cut a spin's win.
_TERMS = Terms(MAX_CENTS, (36, 37))
# The first word of what a request asked.
_ACTIONS = {"spin": "once", "autoplay": "run"}


async def convert_roulette(store: Store, _: Vault) -> None:
    await replace_kind(store, RouletteSession, Session, partial(_session, await Stakes.of(store)))
    await replace_kind(store, RoulettePlay, SessionPlay, _play)
    await replace_kind(store, RouletteSeed, RetiredSeed, lambda _, old: RetiredSeed(**asdict(old)))
    await replace_kind(store, RouletteToken, UsedToken, _token)


def _session(stakes: Stakes, tx: Transaction, old: RouletteSession) -> Session:
    fields = asdict(old)
    fields.update(bet_count=fields.pop("spin_count"), stake=old.stake and stakes.convert(tx, old, old.stake, GAME))
    return Session(game=GAME, **fields)


def _play(_: Transaction, old: RoulettePlay) -> SessionPlay:
    action, space, details = old.asked.partition(" ")
    fields = asdict(replace(old, asked=_ACTIONS.get(action, action) + space + details))
    del fields["bets"], fields["pockets"]
    if old.pockets:
        chips = [Chip(bet.cents, bet.on) for bet in old.bets]
        fields.update(bet=to_text(chips), outcomes=to_text(old.pockets), count=len(old.pockets))
    return SessionPlay(terms=_TERMS, **fields)


def _token(tx: Transaction, old: RouletteToken) -> UsedToken:
    token = UsedToken(**asdict(old))
    if (key := token_key(old.token_id)) != old.key:
        # Either its key or its id is damaged. Under both keys, the token stays used whichever it is.
        tx.put(replace(token, key=key))
    return token

"""The audit of roulette: every spin is drawn and paid again, and every JWT has opened one session."""

from fairtable_server.core.time import DAY_MS
from fairtable_server.engine.audit import Audit, Counted, Findings, differs
from fairtable_server.games.roulette import rules
from fairtable_server.games.roulette.records import (
    GAME,
    RoulettePlay,
    RouletteSeed,
    RouletteSession,
    RouletteToken,
    seed_key,
    token_key,
)
from fairtable_server.ports.store import require, scan_pages
from fairtable_server.wallet.totals import Tally


async def audit_books(audit: Audit) -> None:
    await audit.each(RouletteSession, _check_session, GAME)
    await audit.each(RouletteToken, _check_token)


async def _check_session(audit: Audit, session: RouletteSession) -> Findings:
    if session.stake:
        if session.start_balance_cents != session.stake.debit_cents:
            yield differs("its start balance", session.start_balance_cents, "its buy-in is", session.stake.debit_cents)
        if session.spin_count and not session.stake.debited:
            yield "it was played without a confirmed debit"
    elif not session.testing:
        token = await audit.store.get(RouletteToken, token_key(session.token_id))
        if token is None or (token.state, token.reference) != ("spent", session.key):
            yield "neither a buy-in nor a spent token opened it"
    async for finding in _replay(audit, session):
        yield finding
    async for finding in audit.stake(session, None if session.ended_ms is None else session.balance_cents):
        yield finding


async def _replay(audit: Audit, session: RouletteSession) -> Findings:
    balance_cents, drift_cents, next_nonce, last_nonce = session.start_balance_cents, 0, 1, 0
    seed_number, server_seed = session.seed_number, audit.open_seed(session.seed)
    counted = {tally.day: [-tally.rounds, -tally.stake_cents, -tally.payout_cents] for tally in session.uncounted}
    async for page in scan_pages(audit.store, RoulettePlay, "by_session", prefix=f"{session.key}/", page_size=200):
        last_nonce = page[-1].first_nonce
        # Later spins were made after the session was read.
        for play in (play for play in page if play.first_nonce <= session.spin_count):
            if play.seed_number != seed_number:
                seed_number, server_seed = play.seed_number, await _server_seed(audit, session, play.seed_number)
            if play.first_nonce != next_nonce:
                yield f"spin {play.first_nonce} follows spin {next_nonce - 1}"
            if not (play.forced and session.testing) and not _was_drawn(play, server_seed):
                yield f"the pockets from spin {play.first_nonce} on do not follow from the seed"
            layout, spins = rules.Layout(play.bets), len(play.pockets)
            stake_cents, payout_cents = layout.stake_cents * spins, sum(map(layout.payout_cents, play.pockets))
            if layout.stake_cents > balance_cents + drift_cents:
                yield f"spin {play.first_nonce} staked more than the balance"
            balance_cents += payout_cents - stake_cents
            next_nonce = play.first_nonce + spins
            if play.balance_cents - balance_cents not in (0, drift_cents):
                drift_cents = play.balance_cents - balance_cents
                yield differs(
                    f"the balance after spin {next_nonce - 1}", play.balance_cents, "it should be", balance_cents
                )
            day = counted.setdefault(play.time_ms // DAY_MS, [0, 0, 0])
            day[:] = day[0] + spins, day[1] + stake_cents, day[2] + payout_cents

    if next_nonce - 1 != session.spin_count:
        yield f"it counts {session.spin_count} spins, but there are {next_nonce - 1}"
    if last_nonce > session.spin_count:
        latest = require(await audit.store.get(RouletteSession, session.key))
        if last_nonce > latest.spin_count:
            yield f"it does not count spin {last_nonce}"
    if session.balance_cents != balance_cents:
        yield differs("its balance", session.balance_cents, "its spins come to", balance_cents)
    if not session.testing:
        for day_number, totals in counted.items():
            yield Counted(GAME, Tally(day_number, *totals))


async def _server_seed(audit: Audit, session: RouletteSession, number: int) -> str:
    if number == session.seed_number:
        return audit.open_seed(session.seed)
    return audit.open_seed(require(await audit.store.get(RouletteSeed, seed_key(session.key, number))).seed)


def _was_drawn(play: RoulettePlay, server_seed: str) -> bool:
    numbered = enumerate(play.pockets, play.first_nonce)
    return all(pocket == rules.draw_pocket(server_seed, play.client_seed, nonce) for nonce, pocket in numbered)


async def _check_token(audit: Audit, token: RouletteToken) -> Findings:
    if token.state == "spent":
        session = await audit.store.get(RouletteSession, token.reference)
        if session is None or token_key(session.token_id) != token.key:
            yield f"the token {token.token_id!r} is spent, but opened no session"

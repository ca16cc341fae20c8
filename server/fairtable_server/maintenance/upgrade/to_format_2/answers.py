"""Keeps request ids working. Of the answers that format 1 stored, only a Mines start's is now asked for differently."""

from contextlib import suppress
from functools import partial
from itertools import product

from msgspec.structs import replace

from fairtable_server.core.ids import is_reference
from fairtable_server.core.vault import BrokenSeal, Vault
from fairtable_server.maintenance.upgrade.to_format_2 import mines
from fairtable_server.maintenance.upgrade.to_format_2.old_records import MinesRound, RouletteSession
from fairtable_server.maintenance.upgrade.to_format_2.rewriting import get_if_sound, rewrite_each
from fairtable_server.maintenance.upgrade.to_format_2.stakes import Stakes
from fairtable_server.ports.store import Store, Transaction
from fairtable_server.runtime.request_ids import StoredAnswer, fingerprint


async def convert_answers(store: Store, vault: Vault) -> None:
    """It reads the rounds and sessions of format 1, so it runs before they are converted."""
    await rewrite_each(store, StoredAnswer, partial(_rewrite, await Stakes.of(store), vault))


def _rewrite(stakes: Stakes, vault: Vault, tx: Transaction, stored: StoredAnswer) -> None:
    answer = ""
    with suppress(BrokenSeal):
        answer = vault.unseal(stored.sealed_answer, stored.key).decode(errors="replace")
    # A round's answer is its reference, and a session's has the seed's commitment after that.
    reference, _, commitment = answer.partition(" ")
    if not is_reference(reference):
        return
    old = get_if_sound(tx, RouletteSession, reference) if commitment else get_if_sound(tx, MinesRound, reference)
    if old is None or old.stake is None:
        return
    if stakes.numbered(old.stake).platform_number:
        # Its key cannot be moved, and now belongs to the player with the same id on platform 0. A request with
        # this id is refused, which neither hands over another player's credential nor debits anyone twice.
        tx.put(replace(stored, fingerprint=b""))
    elif isinstance(old, MinesRound):
        tx.put(replace(stored, fingerprint=_start_fingerprint(vault, stored, old)))


def _start_fingerprint(vault: Vault, stored: StoredAnswer, old: MinesRound) -> bytes:
    def signed(*details: object) -> bytes:
        return bytes.fromhex(vault.sign(f"asked {stored.key} {fingerprint('start', *details).hex()}"))

    # The request either left each of these out, or gave the one that the round has.
    for seeds in product(("", old.client_seed), ("", old.seed.commitment)):
        if stored.fingerprint == signed(old.stake.debit_cents, old.mine_count, *seeds):
            return signed(mines.GAME, mines.bet_text(old), *seeds)
    # An interrupted upgrade has rewritten it already.
    return stored.fingerprint

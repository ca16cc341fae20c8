"""Roulette for `fairtable verify`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.engine.verdicts import SEED_VALUES, Draw, Verdict, amount_differs, commitment_faults, differs
from fairtable_server.games.roulette import rules

PARAMETERS = ()
FORMS = (pb.SpinRecordForms, pb.SpinRecordForm)
_PARITIES: dict[int, rules.BetType] = {pb.PARITY_ODD: "odd", pb.PARITY_EVEN: "even"}

Spin = pb.SpinRecordForm


def draw(server_seed: str, client_seed: str, nonce: int) -> Draw:
    return Draw("The pocket", [rules.draw_pocket(server_seed, client_seed, nonce)])


def check(forms: Iterable[pb.SpinRecordForms | Spin]) -> Iterator[Verdict]:
    """Pages may overlap, come in any order and be of several sessions: a commitment and a nonce name a spin."""
    # A spin saved by itself does not say what session it is from, so it gets the benefit of the doubt.
    pages = [
        pb.SpinRecordForms(spins=[form], game_mode=pb.GAME_MODE_TESTING) if isinstance(form, Spin) else form
        for form in forms
    ]
    book = _Book()
    for page in pages:
        book.add(page)
    for page, following in pairwise(pages):
        # Where a rotation falls between two pages, only their order shows that they belong together.
        if page.next_page_token and page.spins and following.spins:
            book.join_across_rotation(page.spins[-1], following.spins[0])
    return book.verdicts()


class _Book:
    """Every spin, by commitment and nonce, with the faults that show only beside other spins."""

    def __init__(self) -> None:
        self._spins: dict[str, dict[int, Spin]] = defaultdict(dict)
        self._faults: dict[tuple[str, int], list[str]] = defaultdict(list)

    def _blame(self, spin: Spin, faults: Iterable[str]) -> None:
        for fault in faults:
            self._faults[_commitment(spin), spin.proof.nonce].append(fault)

    def add(self, page: pb.SpinRecordForms) -> None:
        spins = list(page.spins)
        for spin in spins:
            self._keep(spin)
            if spin.forced and page.game_mode != pb.GAME_MODE_TESTING:
                self._blame(spin, ["`forced` is set, but `game_mode` is not testing"])
        for spin, before in pairwise(spins):
            if spin.proof.nonce != before.proof.nonce + 1:
                self._blame(spin, [f"`proof.nonce` does not follow {before.proof.nonce}, the spin's before it"])
            self.join_across_rotation(spin, before)
        retired = set()
        for commitment, run in groupby(reversed(spins), _commitment):
            if commitment in retired:
                self._blame(next(run), ["`proof.server_seed_hash` is that of a seed that had been rotated out"])
            retired.add(commitment)

    def _keep(self, spin: Spin) -> None:
        under_seed = self._spins[_commitment(spin)]
        kept = under_seed.setdefault(spin.proof.nonce, spin)
        if kept is spin:
            return
        # The same spin may have been saved both before and after its seed was revealed.
        revealed = kept.proof.server_seed or spin.proof.server_seed
        for copy in (kept, spin):
            copy.proof.server_seed = copy.proof.server_seed or revealed
        if kept != spin:
            self._blame(spin, ["`proof.nonce` is that of another, different spin under the same seed"])

    def join_across_rotation(self, spin: Spin, before: Spin) -> None:
        if spin.proof.nonce == before.proof.nonce + 1 and _commitment(spin) != _commitment(before):
            self._blame(spin, _balance_faults(spin, before))

    def verdicts(self) -> Iterator[Verdict]:
        for commitment, spins in self._spins.items():
            nonces = sorted(spins, reverse=True)
            for nonce, older in zip(nonces, [*nonces[1:], None], strict=True):
                spin = spins[nonce]
                faults = [*_spin_faults(spin), *dict.fromkeys(self._faults.get((commitment, nonce), ()))]
                if older == nonce - 1:
                    faults += _balance_faults(spin, spins[nonce - 1])
                yield Verdict(f"spin {nonce}", commitment, faults, _obstacle(spin))
                if older is not None and older < nonce - 1:
                    yield Verdict(f"spins {older + 1} to {nonce - 1}", commitment, (), "missing from the saved pages")


def _commitment(spin: Spin) -> str:
    return spin.proof.server_seed_hash


def _obstacle(spin: Spin) -> str:
    if spin.forced:
        return "`forced` is set: a testing request chose the pocket, so nothing was drawn"
    return (
        "" if spin.proof.server_seed else "the seed is not revealed yet: rotate it or end the session, then save again"
    )


def _balance_faults(spin: Spin, before: Spin) -> Iterator[str]:
    due_cents = before.balance_cents - spin.stake_cents + spin.payout_cents
    source = "the balance before it, `stake_cents` and `payout_cents` give"
    return amount_differs("balance_cents", spin.balance_cents, due_cents, source)


def _bet(form: pb.BetForm) -> rules.Bet | None:
    on = form.number if form.HasField("number") and 0 <= form.number < rules.POCKETS else _PARITIES.get(form.parity)
    return None if on is None or form.bet_amount_cents <= 0 else rules.Bet(form.bet_amount_cents, on)


def _spin_faults(spin: Spin) -> Iterator[str]:
    proof, pocket = spin.proof, spin.winning_number
    if proof.nonce < 1:
        yield "`proof.nonce` must be 1 or more"
    if proof.server_seed:
        yield from commitment_faults(proof)
        if not spin.forced:
            drawn = rules.draw_pocket(proof.server_seed, proof.client_seed, proof.nonce)
            yield from differs("winning_number", pocket, drawn, f"{SEED_VALUES} draw")
    bets = [bet for form in spin.bets if (bet := _bet(form))]
    if not bets or len(bets) != len(spin.bets):
        yield "`bets` must each have a `bet_amount_cents` above 0 and a `bet_type` of 0 to 36, odd or even"
        return
    layout = rules.Layout(bets)
    source = "each `bet_amount_cents` in `bets` adds up to"
    yield from amount_differs("stake_cents", spin.stake_cents, layout.stake_cents, source)
    source = "`winning_number` and each `bet_type` in `bets` give"
    yield from amount_differs("payout_cents", spin.payout_cents, layout.payout_cents(pocket), source)
    if spin.balance_cents < spin.payout_cents:
        yield "`balance_cents` is less than `payout_cents`"

"""Every value of a saved round is changed in turn. Either that fails and is named, or it is listed here."""

import re
from copy import deepcopy
from decimal import Decimal
from functools import reduce
from itertools import count
from operator import getitem

from tests.engine.fairness import reference
from tests.engine.fairness.support import (
    cashed_out_round,
    ended_session,
    paths,
    save,
    save_as,
    showdown,
    summary,
    verified,
    verify_saved,
)
from tests.support.poker import sign_up

# docs/fairness.md tells players of these.
NO_PROOF = {
    "roulette": {"time"},
    "mines": {"ok", "roundId", "reference", "time", "balance", "pending", "maxPayout"},
    "poker": {"gameUrlsafeKey", "startTime", "endTime", "playerOne", "playerTwo"},
}


def plain(text):
    """Names without what the two spellings disagree on."""
    return re.sub("_|cents|hundredths", "", text.lower())


def another(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | Decimal):
        return value + 1
    return str(int(value) + 1) if value.isdigit() and len(value) < 20 else f"{value}x"


def assert_every_change_is_named(game, saved, record, special):
    """`record` is the path to one round in `saved`. `special` has changes for fields that take only some values."""
    assert verify_saved(saved).exit_code == 0
    unproven = set(map(plain, NO_PROOF[game]))
    special = {plain(name): change for name, change in special.items()}
    changes = list(paths(reduce(getitem, record, saved), record))
    assert len(changes) > 12
    for *way, last in changes:
        names = [plain(step) for step in (*way, last)[len(record) :] if isinstance(step, str)]
        if names[0] in unproven:
            continue
        changed = deepcopy(saved)
        holder = reduce(getitem, way, changed)
        holder[last] = special.get(names[-1], another)(holder[last])
        result = verify_saved(changed)
        assert result.exit_code == (2 if names == ["game"] else 1), (way, last, result.output)
        assert re.search(rf"\b{names[0]}\b", plain(result.output)), (way, last, result.output)
        assert names[0] != "proof" or re.search(rf"\bproof\.{names[1]}\b", plain(result.output)), result.output


def client_seed_for_another_draw(proof, population, how_many):
    """Two client seeds may draw alike, and then either is true."""

    def drawn(client_seed):
        return set(reference.draw(proof["serverSeed"], client_seed, proof["nonce"], population, how_many))

    return next(seed for seed in map(str, count()) if drawn(seed) != drawn(proof["clientSeed"]))


def test_a_roulette_spin(api):
    page = save(api, "roulette.ListSpins", ended_session(api))
    assert summary(verify_saved(page)) == verified(3)
    spin = page["spins"][1]
    pocket = spin.get("winningNumber", 0)

    def turned(on):
        """A losing bet becomes a winning one, and the other way round."""
        half = ("even", "odd")[pocket % 2]
        won = on == pocket or (pocket and half in str(on).lower())
        return (pocket + 1) % 37 if won else pocket

    special = dict.fromkeys(("betType", "number", "parity"), turned)
    special["clientSeed"] = lambda _: client_seed_for_another_draw(spin["proof"], 37, 1)
    assert_every_change_is_named("roulette", page, ("spins", 1), special)


def test_a_mines_round(api):
    game = save(api, "mines.GetRound", roundId=cashed_out_round(api))
    special = {
        "state": lambda _: "lost",
        "revealed": lambda _: game["minePositions"][0],
        "clientSeed": lambda _: client_seed_for_another_draw(game["proof"], 25, 5),
    }
    assert_every_change_is_named("mines", game, (), special)


def test_a_poker_game(api):
    one, two = sign_up(api), sign_up(api)
    game = save_as(api, one, "GetGame", game_urlsafe_key=showdown(api, one, two, client_seed="mine"))
    assert_every_change_is_named("poker", game, (), {})

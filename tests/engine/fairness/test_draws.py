"""`fairtable verify GAME`, against an independent implementation of the draw."""

import json
import subprocess
import sys
import unicodedata
from decimal import Decimal
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairtable_server.core.fair import Chance
from tests.engine.fairness import reference
from tests.engine.fairness.support import GAMES, verify
from tests.support.server import fairtable

SEED = reference.sha256("a server seed")
server_seeds = st.binary(min_size=32, max_size=32).map(bytes.hex)
client_seeds = st.text(st.characters(codec="utf-8", exclude_characters="\ufeff"), max_size=64).map(
    lambda text: unicodedata.normalize("NFC", text.strip())
)
nonces = st.integers(0, 2**63 - 1)


def drawn(game, server_seed, client_seed, nonce, *options):
    result = verify(game, "--server-seed", server_seed, "--client-seed", client_seed, "--nonce", nonce, *options)
    assert result.exit_code == 0, result.output
    return [Decimal(item) for item in result.stdout.splitlines()[-1].split(" ")]


@given(server_seeds, client_seeds, nonces, st.integers(1, 24))
def test_each_game_draws_as_the_reference_does(server_seed, client_seed, nonce, mines):
    values = (server_seed, client_seed, nonce)
    assert drawn("roulette", *values) == reference.draw(*values, 37, 1)
    assert drawn("mines", *values, "--mines", mines) == reference.draw(*values, 25, mines)
    assert [100 * roll for roll in drawn("dice", *values)] == reference.draw(*values, 10_001, 1)
    assert drawn("video-poker", *values) == reference.draw(*values, 52, 10)
    assert drawn("poker", *values) == reference.draw(*values, 52, 20)


@pytest.mark.parametrize("roll", ["0.07", "28.00", "100.00"])
def test_a_roll_is_printed_with_two_decimals(roll):
    nonce = next(nonce for nonce in count() if Chance(SEED, "x", nonce).below(10_001) == 100 * Decimal(roll))
    assert verify("dice", "--server-seed", SEED, "--client-seed", "x", "--nonce", nonce).stdout.endswith(f"\n{roll}\n")


def test_seeds_are_read_as_people_paste_them(tmp_path):
    pasted = ("--server-seed", f" {SEED.upper()}\r\n", "--client-seed", " cafe\u0301 ", "--nonce", " 1")
    last_line = fairtable("verify", "Poker", *pasted, cwd=tmp_path).stdout.splitlines()[-1]
    assert last_line == " ".join(map(str, reference.draw(SEED, "café", 1, 52, 20)))


def test_a_commitment_is_checked_if_given():
    assert drawn("roulette", SEED, "x", 1, "--commitment", reference.sha256(SEED).upper())
    result = verify("roulette", "--server-seed", SEED, "--client-seed", "x", "--nonce", 1, "--commitment", SEED)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "commitment is not the SHA-256" in result.stderr


def test_a_seed_that_was_cut_short_gets_a_warning():
    assert "not 64 hex" in verify("roulette", "--server-seed", SEED[1:], "--client-seed", "x", "--nonce", 1).stderr


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("mines --server-seed S --client-seed c --nonce 1", "--mines"),
        ("mines --server-seed S --client-seed c --nonce 1 --mines 25", "--mines"),
        ("roulette --server-seed S --client-seed c --nonce 1 --mines 3", "--mines"),
        ("roulette --server-seed S --client-seed c --nonce -1", "--nonce"),
        ("roulette --server-seed S --nonce 1", "--client-seed"),
        ("roulette --server-seed= --client-seed c --nonce 1", "must not be empty"),
        ("roulette --server-seed S --client-seed c --nonce 1 --commitment abc", "64 hex"),
        ("craps --server-seed S --client-seed c --nonce 1", ", ".join(GAMES)),
        ("no-such-file.json", "no-such-file.json"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    result = verify(*arguments.replace("S", SEED).split())
    assert result.exit_code == 2
    assert named in result.stderr


@pytest.mark.parametrize("game", GAMES)
def test_it_loads_nothing_of_the_server_and_leaves_nothing_behind(game, tmp_path):
    (tmp_path / "page.json").write_text(json.dumps({"game": game}))
    result = fairtable("verify", "page.json", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert result.stdout == "0 verified, 0 failed, 0 not verifiable\n"
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"grpc", "pydantic", "apsw", "aiohttp", "tqdm"}
    assert [path.name for path in tmp_path.iterdir()] == ["page.json"]


def test_the_vector_script_tells_right_from_wrong(tmp_path):
    values = {"server_seed": SEED, "client_seed": "-x", "nonce": 4}
    mines = reference.draw(*values.values(), 25, 6)
    vectors = [
        {"game": "roulette", "expected": reference.pocket(*values.values())},
        {"game": "deck", "expected": reference.draw(*values.values(), 52, 10)},
        {"game": "mines", "mine_count": 6, "ordered": False, "expected": sorted(mines)},
        {"game": "mines", "mine_count": 6, "ordered": True, "expected": mines[::-1]},
    ]
    (tmp_path / "vectors.json").write_text(json.dumps({"vectors": [vector | values for vector in vectors]}))
    script = Path(__file__).parents[3] / "scripts/check_vectors.py"
    result = subprocess.run([sys.executable, script, tmp_path / "vectors.json"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        f"vectors.json, vector 4 (mines): drew {list(map(str, mines))}, not {mines[::-1]}",
        "3 of 4 vectors reproduced",
    ]

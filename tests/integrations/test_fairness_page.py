"""The commands of docs/fairness.md, as a player would paste them."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from tests.engine.fairness import reference
from tests.engine.fairness.support import play_out, showdown
from tests.support.api import HttpApi
from tests.support.play import guest
from tests.support.poker import call_as, card_ids, sign_up

PAGE = (Path(__file__).parents[2] / "docs/fairness.md").read_text()
BY_HAND, FROM_SEEDS, FROM_HISTORY = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
(PRINTED,) = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)


def bash(script, folder, path):
    command = [shutil.which("bash"), "-ec", script]
    result = subprocess.run(command, cwd=folder, env={"PATH": str(path)}, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def by_hand(script, folder):
    """With no program but the two that the page promises."""
    for program in ("openssl", "sha256sum"):
        if not (folder / program).exists():
            (folder / program).symlink_to(shutil.which(program))
    return bash(script, folder, folder)


def with_fairtable(script, folder):
    return bash(script, folder, sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])


def test_the_example_prints_what_the_page_says(tmp_path):
    assert by_hand(BY_HAND, tmp_path) == PRINTED
    assert with_fairtable(FROM_SEEDS, tmp_path).splitlines()[-1] == PRINTED.splitlines()[2]


def test_the_shell_function_reproduces_real_rounds(server, tmp_path):
    def redrawn(proof, items, count):
        proof = {name.replace("_", "").lower(): value for name, value in proof.items()}
        values = f"server_seed={proof['serverseed']} client_seed='{proof['clientseed']}' nonce={proof['nonce']}"
        last_line = by_hand(f"{BY_HAND}\n{values} draw {items} {count}", tmp_path).splitlines()[-1]
        return [int(item) for item in last_line.split()]

    with HttpApi(server) as api:
        started = api.call("mines.StartRound", token=guest(api), betAmount=1, mineCount=20, clientSeed="größe 100%")
        play_out(api, started["roundId"])
        board = api.call("mines.GetRound", roundId=started["roundId"])
        one, two = sign_up(api), sign_up(api)
        game = call_as(api, one, "GetGame", showdown(api, one, two, range(5), range(5)))
    assert sorted(redrawn(board["proof"], 25, 20)) == board["minePositions"]
    hands = [game[f"player_{seat}_{stage}_hand"] for stage in ("start", "end") for seat in ("one", "two")]
    dealt = card_ids(card for hand in hands for card in hand)
    assert [reference.CARD_IDS[card] for card in redrawn(game["proof"], 52, 20)] == dealt


def test_a_saved_history_verifies(server, tmp_path):
    script = FROM_HISTORY.replace("ask localhost:3000", f"ask {server.url}")
    assert with_fairtable(script, tmp_path).endswith("1 verified, 0 failed, 0 not verifiable\n")

"""Reproduces published draws through `fairtable verify`.

Each file is JSON: {"vectors": [{"game", "server_seed", "client_seed", "nonce", "expected"}, ...]}. A Mines vector adds
"mine_count". A "deck" vector gives the first cards dealt. With "ordered": false, "expected" is sorted. A roll
or a multiplier is text, such as "0.80".
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def fault(vector: dict[str, Any]) -> str:
    game = "poker" if vector["game"] == "deck" else vector["game"]
    options = {"server-seed": "server_seed", "client-seed": "client_seed", "nonce": "nonce", "mines": "mine_count"}
    arguments = [f"--{option}={vector[key]}" for option, key in options.items() if key in vector]
    command = [sys.executable, "-m", "fairtable_server", "verify", game, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        return result.stderr.strip()
    drawn = result.stdout.splitlines()[-1].split()
    expected = vector["expected"] if isinstance(vector["expected"], list) else [vector["expected"]]
    if game == "poker":
        drawn = drawn[: max(len(expected), 1)]
    if not vector.get("ordered", True):
        drawn.sort(key=int)
    return "" if drawn == list(map(str, expected)) else f"drew {drawn}, not {expected}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    asked = parser.parse_args()
    vectors = {
        f"{file.name}, vector {number}": vector
        for file in asked.files
        for number, vector in enumerate(json.loads(file.read_bytes())["vectors"], 1)
    }
    reproduced = 0
    for name, vector in vectors.items():
        if problem := fault(vector):
            print(f"{name} ({vector['game']}): {problem}")
        else:
            reproduced += 1
    print(f"{reproduced} of {len(vectors)} vectors reproduced")
    return 0 if vectors and reproduced == len(vectors) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Times `fairtable verify` on a draw, and on the saved history of a real session."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.engine.fairness.support import COVERING_BETS, save_spin_pages
from tests.support.api import FACES, to_json
from tests.support.play import normal_session
from tests.support.server import Server

SPIN_COUNTS = (100, 10_000, 100_000)


def report(name: str, *arguments: str) -> None:
    def cpu_seconds() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "fairtable_server", "verify", *arguments]
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    print(f"{name}: {min(cpu_seconds() for _ in range(3)):.2f} s of CPU, the best of 3")


def main(folder: Path) -> None:
    report("One draw", "poker", "--server-seed", "0" * 64, "--client-seed", "a:b", "--nonce", "1")
    with Server(folder, "--demo") as server:
        for spins in SPIN_COUNTS:
            for name, face in FACES.items():
                with face(server) as api:
                    session = normal_session(api, 1_000_000)
                    for played in range(0, spins, 1000):
                        api.call("roulette.Autoplay", session, bets=COVERING_BETS, spinCount=min(1000, spins - played))
                    api.call("roulette.EndSession", session)
                    saved = folder / "spins.json"
                    saved.write_bytes(b"\n".join(map(to_json, save_spin_pages(api, session, 100))))
                report(f"{spins:,} spins of three bets, saved over {name}", str(saved))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

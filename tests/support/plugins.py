"""Makes game plug-ins visible to one process, as installing them would, with no build and no network.

Server(folder, env={"PYTHONPATH": os.pathsep.join(limbo_paths(tmp_path))})
sys.path += limbo_paths(tmp_path)      # in this process, before `installed_games` is first called
"""

import os
import sys
import tomllib
from pathlib import Path

from fairtable_server.games import ENTRY_POINT_GROUP

LIMBO = Path(__file__).parents[2] / "examples/limbo"


def declare(folder, package, games):
    """Writes a package's metadata. `games` are its entry points, by name."""
    metadata = Path(folder, f"{package}-0.dist-info")
    metadata.mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 0\n")
    entries = "".join(f"{name} = {target}\n" for name, target in games.items())
    (metadata / "entry_points.txt").write_text(f"[{ENTRY_POINT_GROUP}]\n{entries}")


def limbo_paths(folder):
    """What an import path needs in order to have Limbo installed."""
    project = tomllib.loads((LIMBO / "pyproject.toml").read_text())["project"]
    declare(folder, "fairtable_limbo", project["entry-points"][ENTRY_POINT_GROUP])
    return [str(folder), str(LIMBO / "src")]


if __name__ == "__main__":
    print(os.pathsep.join(limbo_paths(sys.argv[1])))

"""What was built against the last release still works. It reads git's history, so it has a make target of its own."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.server import Server, clean_environment

RELEASE = "d05dc72"
ROOT = Path(__file__).parents[2]
PLAYER = Path(__file__).with_name("play.py")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    paths = ["protos", "scripts", "clients/python", "docs"]
    subprocess.run(["git", "archive", f"--output={folder}/files.tar", RELEASE, *paths], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "files.tar", folder)
    return folder


@pytest.fixture
def new_server(tmp_path):
    with Server(tmp_path / "server", "--demo") as running:
        yield running


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def descriptors(checkout, file):
    subprocess.run([sys.executable, checkout / "scripts/compile_protos.py", "descriptors", file], check=True)
    return file


def buf_breaking(checkout, release, folder):
    new, old = descriptors(checkout, folder / "new.binpb"), descriptors(release, folder / "old.binpb")
    command = [Path(sysconfig.get_path("scripts"), "buf"), "breaking", new, "--against", old]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def run_with_client(checkout, *arguments):
    environment = clean_environment({"PYTHONPATH": checkout / "clients/python"})
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=120)


def test_the_protos_break_nothing(release, tmp_path):
    checked = buf_breaking(ROOT, release, tmp_path)
    assert checked.returncode == 0, checked.stdout + checked.stderr


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [("Parity parity = 3;", "Parity parity = 30;", "parity"), ("rpc Autoplay(", "rpc PlayOn(", "Autoplay")],
)
def test_a_breaking_change_would_be_named(release, tmp_path, old, new, named):
    for part in ("protos", "scripts"):
        shutil.copytree(ROOT / part, tmp_path / part)
    replace_in(tmp_path / "protos/fairtable/roulette/v1/roulette.proto", old, new)
    checked = buf_breaking(tmp_path, release, tmp_path)
    assert checked.returncode and f'"{named}"' in checked.stdout


def test_the_released_client_plays_every_game(release, new_server):
    played = run_with_client(release, PLAYER, f"localhost:{new_server.grpc_port}")
    assert played.returncode == 0, played.stderr
    assert played.stdout.splitlines() == [f"{release}/clients/python/fairtable", "roulette", "mines", "poker"]


def test_a_client_that_the_server_no_longer_understands_would_fail(release, new_server, tmp_path):
    shutil.copytree(release / "clients", tmp_path / "clients")
    replace_in(tmp_path / "clients/python/fairtable/poker/v1/poker_pb2_grpc.py", "/MakeMove'", "/Move'")
    played = run_with_client(tmp_path, PLAYER, f"localhost:{new_server.grpc_port}")
    assert played.returncode and "UNIMPLEMENTED" in played.stderr


@pytest.mark.parametrize("client", ["released", "current"])
def test_the_released_manuals_samples_run(release, new_server, client):
    samples = re.findall(r"^```python\n(.*?)^```", (release / "docs/clients.md").read_text(), re.MULTILINE | re.DOTALL)
    program = "\n".join(samples).replace("localhost:50051", f"localhost:{new_server.grpc_port}")
    ran = run_with_client(release if client == "released" else ROOT, "-c", program)
    assert ran.returncode == 0 and "INSUFFICIENT_FUNDS" in ran.stdout, ran.stderr

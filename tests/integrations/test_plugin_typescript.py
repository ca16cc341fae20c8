"""The guide's way to call a plug-in from Node."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.plugins import GUIDE, LIMBO, limbo_settings
from tests.support.server import Server, clean_environment

CLIENT = Path(__file__).parents[2] / "clients/typescript"


def test_the_guides_typescript_sample_plays_limbo(tmp_path):
    commands, program = re.search(
        r"```sh plug-in\n(fairtable compile.*?)```.*?```js plug-in\n(.*?)```", GUIDE.read_text(), re.S
    ).groups()
    shutil.copytree(LIMBO / "protos", tmp_path / "protos")
    (modules := tmp_path / "node_modules").mkdir()
    (modules / "fairtable-client").symlink_to(CLIENT)
    for scope in ("@bufbuild", "@connectrpc"):
        (modules / scope).symlink_to(CLIENT / "node_modules" / scope)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    path = os.pathsep.join([str(Path(sys.executable).parent), str(CLIENT / "node_modules/.bin"), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": clean_environment({"PATH": path}), "timeout": 120}
    subprocess.check_call(["sh", "-ec", commands], **options)
    with Server(tmp_path / "server", "--demo", env=limbo_settings(tmp_path / "plugins")) as server:
        (tmp_path / "play.js").write_text(program.replace("localhost:50051", f"127.0.0.1:{server.grpc_port}"))
        assert int(subprocess.check_output(["node", "play.js"], **options)) >= 100

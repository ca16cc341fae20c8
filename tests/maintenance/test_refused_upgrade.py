"""A start that is refused for its secrets says why, and leaves an old store as it was."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.server import SECRET_KEY, Server


@pytest.mark.parametrize(
    ("secrets", "message"),
    [
        ({"JWT_SECRET": SECRET_KEY}, "are the same"),
        ({"SECRET_KEY": None}, "secrets.json: SECRET_KEY."),
        ({"JWT_SECRET": None}, "secrets.json: JWT_SECRET."),
        ({"SECRET_KEY": SECRET_KEY + "${cd}"}, "each ${NAME} replaced"),
    ],
)
def test_the_store_is_not_upgraded(tmp_path, secrets, message):
    server = Server(tmp_path, env=secrets)
    server.data_dir.mkdir()
    store = server.data_dir / "fairtable.sqlite3"
    with closing(sqlite3.connect(store)) as db:
        db.executescript((Path(__file__).with_name("format_1") / "store.sql").read_text())
    before = store.read_bytes()
    assert message in server.refusal()
    assert store.read_bytes() == before

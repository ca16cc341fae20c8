"""Stores that fairtable 0.1.0 wrote. `on_platforms` is what tests/released/old_play.py left, with a crash."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from fairtable_server.adapters.sqlite.store import FILE_NAME
from tests.support.api import from_json

SAMPLE = Path(__file__).with_name("format_1")
FACTS = json.loads((SAMPLE / "facts.json").read_text())
ON_PLATFORMS = from_json((SAMPLE / "on_platforms.json").read_text())


def write_format_1(data_dir, name="store"):
    data_dir.mkdir(parents=True)
    with closing(sqlite3.connect(data_dir / FILE_NAME)) as db:
        db.executescript((SAMPLE / f"{name}.sql").read_text())
        db.execute("PRAGMA journal_mode = wal")
    return data_dir


def cut_down(new, like):
    """A reply without the fields that an older one did not have."""
    if isinstance(new, dict) and isinstance(like, dict):
        return {name: cut_down(new[name], like[name]) for name in like if name in new}
    if isinstance(new, list) and isinstance(like, list) and len(new) == len(like):
        return list(map(cut_down, new, like))
    return new

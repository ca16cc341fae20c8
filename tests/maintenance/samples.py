"""The store that fairtable 0.1.0 wrote."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from fairtable_server.adapters.sqlite.store import FILE_NAME

SAMPLE = Path(__file__).with_name("format_1")
FACTS = json.loads((SAMPLE / "facts.json").read_text())


def write_format_1(data_dir):
    data_dir.mkdir(parents=True)
    with closing(sqlite3.connect(data_dir / FILE_NAME)) as db:
        db.executescript((SAMPLE / "store.sql").read_text())
        db.execute("PRAGMA journal_mode = wal")
    return data_dir

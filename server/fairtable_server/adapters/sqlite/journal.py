"""The journal: an entry for each kind that a commit changed.

An entry holds the changed records end to end, each with its own checksum, and two copies of its contents, which
say whose bytes are where. So a flipped bit costs one record at most, and it is always known which. Skipping an
entry would bring back the older versions of its records.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress

import apsw
import msgspec
import structlog

from fairtable_server.adapters.sqlite.versions import Unreadable, checked, with_checksum

CREATE_JOURNAL = (
    "CREATE TABLE IF NOT EXISTS journal (number INTEGER PRIMARY KEY, kind TEXT, contents BLOB, bodies BLOB, spare BLOB)"
)
# As blobs, since damaged text may not be valid UTF-8.
_SELECT = (
    "SELECT number, CAST(kind AS BLOB), CAST(contents AS BLOB), CAST(bodies AS BLOB), CAST(spare AS BLOB) FROM journal"
)

# The entry's number, its kind, and the length of each key's body.
_Contents = tuple[int, str, dict[str, int]]
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Contents).decode

log = structlog.get_logger()


class Journal:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db
        self._cursor = db.cursor()
        self._entry_counts: Counter[str] = Counter()
        self._last_number = 0
        # What it held when it was opened: the latest body of each key, by kind. An empty body is a deletion.
        self.found: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        entries, sound = [], True
        for number, kind, contents, bodies, spare in db.execute(_SELECT):
            read = _read_contents(contents, spare)
            sound &= contents == spare and (number, kind) == (read[0], read[1].encode())
            entries.append((read, bodies or b""))
        for (self._last_number, kind_name, lengths), bodies in sorted(entries, key=lambda entry: entry[0][0]):
            self._entry_counts[kind_name] += 1
            start = 0
            for key, length in lengths.items():
                # Padded, so that a body that was cut off is not taken for a deletion.
                self.found[kind_name][key] = bodies[start : start + length].ljust(length, b"\0")
                start += length
        if not sound and not db.readonly("main"):
            self._rewrite()

    def append(self, kind_name: str, bodies: Mapping[str, bytes]) -> None:
        self._last_number += 1
        self._entry_counts[kind_name] += 1
        lengths = {key: len(body) for key, body in bodies.items()}
        contents = with_checksum(_encode((self._last_number, kind_name, lengths)))
        self._cursor.execute(
            "INSERT INTO journal VALUES (?1, ?2, ?3, ?4, ?3)",
            (self._last_number, kind_name, contents, b"".join(bodies.values())),
        )

    def clear(self, kind_name: str) -> None:
        self._cursor.execute("DELETE FROM journal WHERE kind = ?", (kind_name,))
        if self._db.changes() != self._entry_counts.pop(kind_name, 0):
            # One left behind would undo later changes. The batch fails, and the journal is opened and mended.
            raise apsw.CorruptError(f"the journal's entries for {kind_name} have changed on disk")

    def _rewrite(self) -> None:
        log.error("damaged journal mended, with nothing lost")
        self._cursor.execute("DELETE FROM journal")
        self._entry_counts.clear()
        for kind_name, bodies in self.found.items():
            self.append(kind_name, bodies)


def _read_contents(*copies: bytes | None) -> _Contents:
    for copy in copies:
        with suppress(Unreadable):
            return _decode(checked(copy or b""))
    raise apsw.CorruptError("a journal entry is too damaged to tell which records it changed")

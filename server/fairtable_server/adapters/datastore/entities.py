"""How records lie in Datastore: a kind for each class, and one indexed string property for each index."""

import re
import zlib
from typing import Any, NamedTuple, cast

import msgspec

from fairtable_server.adapters.datastore.values import read_properties, write_properties
from fairtable_server.ports.store import DamageNote, R, Record, RecordDamaged
from fairtable_server.runtime.damage import FAILS_CHECKSUM, undecodable

# Part of the stored format: a value is looked for in the shard that it hashes to.
SHARDS = ("0:", "1:", "2:", "3:")
# Datastore allows 1,500 bytes in a key's name, and the stand-in 500 characters.
MAX_NAME_BYTES = 1500
MAX_NAME_CHARACTERS = 500

_COMMITS = "_commits"
_CHECKSUM = "_checksum"
_SET_ASIDE = "_set_aside"
# Datastore allows no empty name and none like __this__. A mark at the end keeps such a key's place in the order.
_MARK = "\x01"
_FORBIDDEN_NAME = re.compile(f"(__.*__)?{_MARK}*", re.DOTALL)
# Google advises against slashes in names. The dot is the slash's neighbour, so these escapes keep the order too.
_ESCAPES = str.maketrans({".": "..", "/": ".:"})
_ESCAPE = re.compile(r"\.[.:]")


class Stored(NamedTuple):
    kind: type[Record]
    # None if it is damaged.
    record: Record | None
    entity: Any
    # The ids of the latest commits that wrote it, newest first.
    commits: tuple[str, ...]
    # Why it cannot be read, unless it has been set aside already.
    fault: str = ""

    def note(self, cause: str = "") -> DamageNote:
        key = _key_named(self.kind, self.entity.key.path[0].name)
        return DamageNote.about(self.kind.kind_name, key, self.fault or cause, self.entity.SerializeToString())


def shard_of(value: str) -> str:
    """Goes by what precedes the first slash, so that a scan within one session or instant asks one shard."""
    return SHARDS[zlib.crc32(value.partition("/")[0].encode()) % len(SHARDS)]


def stored_value(kind: type[Record], index: str, value: str, shard: str = "") -> str:
    """A key's name, or an index's property. A scan names the `shard` that it wants its bounds in."""
    text = value.translate(_ESCAPES) if index == "key" else value
    if index in kind.timelines:
        return (shard or shard_of(value)) + text
    return text + _MARK if index == "key" and _FORBIDDEN_NAME.fullmatch(text) else text


def _key_named(kind: type[Record], name: str) -> str:
    if "key" in kind.timelines:
        name = name.partition(":")[2]
    elif _FORBIDDEN_NAME.fullmatch(name):
        name = name[:-1]
    return _ESCAPE.sub(lambda escape: "/" if escape[0] == ".:" else ".", name)


def fits(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARACTERS and len(name.encode()) <= MAX_NAME_BYTES


def write_key(key: Any, partition: Any, kind: type[Record], name: str) -> None:
    key.partition_id.CopyFrom(partition)
    key.path.add(kind=kind.kind_name, name=name)


def write_entity(entity: Any, partition: Any, record: Record, commits: tuple[str, ...]) -> None:
    kind = type(record)
    write_key(entity.key, partition, kind, _checked_value(kind, "key", record.key))
    fields = msgspec.to_builtins(record, builtin_types=(bytes,), str_keys=True)
    fields.pop("key", None)
    write_properties(entity.properties, fields)
    for index in kind.indexes:
        if (value := getattr(record, index)) is not None:
            entity.properties[index].string_value = fields[index] = _checked_value(kind, index, value)
    write_properties(entity.properties, {_COMMITS: " ".join(commits), _CHECKSUM: _checksum(record.key, fields)})


def write_set_aside(entity: Any, partition: Any, kind: type[Record], key: str, stored: Stored | None) -> None:
    """The entity keeps its fields, and leaves every index."""
    write_key(entity.key, partition, kind, _checked_value(kind, "key", key))
    if stored:
        for name in set(stored.entity.properties) - set(kind.indexes):
            entity.properties[name].CopyFrom(stored.entity.properties[name])
    write_properties(entity.properties, {_SET_ASIDE: True})


def _checksum(key: str, fields: dict[str, Any]) -> int:
    return zlib.crc32(msgspec.msgpack.encode((key, fields), order="sorted"))


def _checked_value(kind: type[Record], index: str, value: str) -> str:
    if not fits(stored := stored_value(kind, index, value)):
        raise ValueError(f"the {index} of a {kind.kind_name} is too long for Datastore")
    return stored


def read_stored(kind: type[Record], entity: Any) -> Stored:
    if _SET_ASIDE in entity.properties:
        return Stored(kind, None, entity, ())
    key = _key_named(kind, entity.key.path[0].name)
    try:
        fields = read_properties(entity.properties)
        commits = tuple(str(fields.pop(_COMMITS, "")).split())
        # An upgrade does not rewrite every entity, so one may have no checksum until its next change.
        if (checksum := fields.pop(_CHECKSUM, None)) is not None and checksum != _checksum(key, fields):
            return Stored(kind, None, entity, (), FAILS_CHECKSUM)
        record = msgspec.convert(fields | {"key": key}, kind, builtin_types=(bytes,), str_keys=True)
    except (msgspec.ValidationError, TypeError) as error:
        return Stored(kind, None, entity, (), undecodable(error))
    return Stored(kind, record, entity, commits)


def sound_record(kind: type[R], key: str, stored: Stored | None) -> R | None:
    if stored and stored.record is None:
        raise RecordDamaged(kind, key)
    return cast("R", stored.record) if stored else None

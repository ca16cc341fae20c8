"""From a reply to values that a JSON encoder takes. The writers are built once, from the descriptor."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.timestamp_pb2 import Timestamp

from fairtable.spelling import enum_words, is_decimal, json_fields, listed_field
from fairtable_server.core.money import json_number

Writer = Callable[[Any], Any]


@cache
def message_writer(message: Descriptor) -> Writer:
    if message is Timestamp.DESCRIPTOR:
        return _write_time
    if (listed := listed_field(message)) and (write_list := _field_writer(listed)):
        member_name = listed.name
        return lambda reply: write_list(getattr(reply, member_name))
    always: list[tuple[str, str, Writer | None]] = []
    if_set: list[tuple[str, str, Writer | None]] = []
    unless_empty: list[tuple[str, str, Writer | None]] = []
    for field in json_fields(message):
        for member in field.members:
            group = if_set if member.has_presence else unless_empty if field.omit_empty else always
            group.append((field.name, member.name, _field_writer(member)))

    def write(reply: Any) -> dict[str, Any]:
        fields = {}
        for name, member, writer in always:
            fields[name] = getattr(reply, member) if writer is None else writer(getattr(reply, member))
        for name, member, writer in if_set:
            if reply.HasField(member):
                fields[name] = getattr(reply, member) if writer is None else writer(getattr(reply, member))
        for name, member, writer in unless_empty:
            if writer and (items := writer(getattr(reply, member))):
                fields[name] = items
        return fields

    return write


def _field_writer(field: FieldDescriptor) -> Writer | None:
    """None where the value is written as it is."""
    write_item: Writer | None = None
    if field.message_type:
        write_item = message_writer(field.message_type)
    elif field.enum_type:
        write_item = enum_words(field.enum_type).get
    elif is_decimal(field):
        write_item = json_number
    if not field.is_repeated:
        return write_item
    # A slice copies the whole list in C, where iterating would fetch item by item.
    return (lambda items: items[:]) if write_item is None else lambda items: list(map(write_item, items[:]))


def _write_time(time: Timestamp) -> datetime:
    return datetime.fromtimestamp(time.seconds + time.nanos / 1e9, UTC)

"""How JSON spells what the protos define. The rules are listed in protos/fairtable/v1/options.proto."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor, FileDescriptor

from fairtable.v1 import options_pb2

_DECIMAL_SUFFIX = re.compile(r"_(cents|hundredths)\b")


@dataclass(frozen=True)
class JsonField:
    """One JSON field: a proto field, or all the members of a oneof."""

    name: str
    proto_name: str
    members: tuple[FieldDescriptor, ...]
    # Every name that a request may use for it.
    accepted: frozenset[str]
    omit_empty: bool
    # The proto name of a flag that leaves it out of a reply, if it has one.
    omit_if: str


def is_decimal(field: FieldDescriptor) -> bool:
    return _DECIMAL_SUFFIX.search(field.name) is not None


def listed_field(message: Descriptor) -> FieldDescriptor | None:
    """For a message that JSON spells as a bare list: the field that holds the items."""
    options: Any = message.GetOptions()
    return message.fields[0] if options.Extensions[options_pb2.json_list] else None


def _keeps_proto_spelling(file: FileDescriptor) -> bool:
    options: Any = file.GetOptions()
    return bool(options.Extensions[options_pb2.endpoints_spelling])


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def json_name(file: FileDescriptor, proto_name: str) -> str:
    """Also spells a path, such as `bets[0].bet_amount_cents`."""
    name = _DECIMAL_SUFFIX.sub("", proto_name)
    return name if _keeps_proto_spelling(file) else _camel_case(name)


def enum_words(enum: EnumDescriptor) -> dict[int, str]:
    """Without the zero value, which stands for no value."""
    prefix = re.sub(r"(?<=.)([A-Z])", r"_\1", enum.name).upper() + "_"
    words = {value.number: value.name.removeprefix(prefix) for value in enum.values if value.number}
    return words if _keeps_proto_spelling(enum.file) else {number: word.lower() for number, word in words.items()}


@cache
def json_fields(message: Descriptor) -> tuple[JsonField, ...]:
    fields: dict[str, JsonField] = {}
    for field in message.fields:
        oneof = field.containing_oneof
        # `optional` is a oneof of one member.
        grouped = oneof if oneof is not None and len(oneof.fields) > 1 else None
        proto_name = grouped.name if grouped else field.name
        options: Any = field.GetOptions()
        plain = _DECIMAL_SUFFIX.sub("", proto_name)
        accepted = frozenset({plain, _camel_case(plain), options.Extensions[options_pb2.json_alias]} - {""})
        members = tuple(grouped.fields) if grouped else (field,)
        omit_empty = options.Extensions[options_pb2.json_omit_empty]
        omit_if = options.Extensions[options_pb2.json_omit_if]
        name = json_name(message.file, proto_name)
        fields[proto_name] = JsonField(name, proto_name, members, accepted, omit_empty, omit_if)
    return tuple(fields.values())

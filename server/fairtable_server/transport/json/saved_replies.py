"""Reads replies back from a file, as the HTTP face or grpcurl wrote them."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from fairtable.spelling import enum_words, is_decimal, json_fields, json_name, listed_field
from fairtable_server.core.errors import Refusal
from fairtable_server.transport.json.reader import message_reader

Convert = Callable[[Any], Any]

# Files joined with `cat` each bring their own byte-order mark.
_BETWEEN_DOCUMENTS = re.compile(r"[\s\ufeff]*")
_DIGITS = re.compile(r"-?[0-9]{1,19}")


def decode(saved: bytes) -> str:
    """Raises ValueError."""
    try:
        return saved.decode(json.detect_encoding(saved))
    except ValueError as error:
        raise ValueError(f"is not UTF-8 text, so save it again as that: {error}") from None


def documents(text: str) -> Iterator[dict[str, Any]]:
    """Each JSON object, whether they follow one another or stand in a list. Raises ValueError."""
    read = json.JSONDecoder(parse_float=Decimal).raw_decode
    try:
        end = 0
        while (start := _BETWEEN_DOCUMENTS.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = read(text, start)
            for document in value if type(value) is list else [value]:
                if type(document) is not dict:
                    raise ValueError("Expecting an object")
                yield document
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"is not the JSON of a reply: {error}") from None


def best_form(document: dict[str, Any], forms: Sequence[type[Message]]) -> type[Message]:
    """The first of the forms that know the most of its fields."""
    return max(forms, key=lambda form: len(document.keys() & _spellings(form.DESCRIPTOR).keys()))


def read_reply(document: dict[str, Any], form: type[Message]) -> Message:
    """Times are left out, as are fields that a newer server has added. Raises ValueError."""
    descriptor: Any = form.DESCRIPTOR
    try:
        return form(**message_reader(descriptor)(_respelled(descriptor, document)))
    except Refusal as refusal:
        raise ValueError(f"{json_name(descriptor.file, refusal.field)} {refusal.message}".strip()) from None


def _respelled(message: Descriptor, fields: Any) -> Any:
    """From protobuf's JSON to the HTTP face's. What is malformed passes through, for the reader to name."""
    if type(fields) is not dict:
        return fields
    spellings = _spellings(message)
    respelled = {}
    for given, value in fields.items():
        if given not in spellings:
            continue
        name, convert = spellings[given]
        if name in respelled:
            raise ValueError(f"{name} is given twice, the second time as {given}")
        if convert is not None:
            value = list(map(convert, value)) if type(value) is list else convert(value)
        respelled[name] = value
    return respelled


@cache
def _spellings(message: Descriptor) -> dict[str, tuple[str, Convert | None]]:
    """For each name that a field may be saved under: its HTTP name, and what its values need."""
    spellings: dict[str, tuple[str, Convert | None]] = {}
    for field in json_fields(message):
        for member in field.members:
            convert = _converter(member)
            spellings[field.name] = field.name, convert if len(field.members) == 1 else None
            for name in (member.name, member.json_name):
                spellings[name] = field.name, _whole_units if is_decimal(member) else convert
    return spellings


def _converter(field: FieldDescriptor) -> Convert | None:
    if (message := field.message_type) is Timestamp.DESCRIPTOR:
        return lambda _: None
    if message and (listed := listed_field(message)):
        return lambda value: value.get(listed.name, []) if type(value) is dict else value
    if message:
        return lambda value: _respelled(message, value)
    if enum := field.enum_type:
        words = {value.name: enum_words(enum).get(value.number) for value in enum.values}
        return lambda value: words.get(value, value) if type(value) is str else value
    if field.type == FieldDescriptor.TYPE_STRING:
        # The server composes a client seed's accents before it draws. An editor may have taken them apart.
        return lambda value: unicodedata.normalize("NFC", value) if type(value) is str else value
    return None


def _whole_units(cents: Any) -> Any:
    if _DIGITS.fullmatch(str(cents)):
        return Decimal(cents).scaleb(-2)
    # Anything else would be taken for whole units. The reader refuses this by the field's name.
    return None if cents is None else "not cents"

"""The protos' comments.

Descriptors do not hold them at run time, so those of `x.proto` are saved as `x_comments.json`, beside `x_pb2.py`.
"""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from google.protobuf.descriptor import FileDescriptor

from fairtable.spelling import JsonField, enum_words


class Named(Protocol):
    @property
    def full_name(self) -> str: ...


def module_of(proto_name: str) -> str:
    """The name of the module that protoc writes for a proto file."""
    return proto_name.removesuffix(".proto").replace("-", "_").replace("/", ".") + "_pb2"


def comments_beside(module_file: Path) -> Path:
    return module_file.with_name(module_file.stem.removesuffix("_pb2") + "_comments.json")


@cache
def _comments(proto_name: str) -> dict[str, str]:
    # Importing the module is what made the descriptor, unless that was built at run time.
    module_file = getattr(sys.modules.get(module_of(proto_name)), "__file__", None)
    if module_file is None or not (path := comments_beside(Path(module_file))).exists():
        return {}
    return dict(json.loads(path.read_bytes()))


def comment(file: FileDescriptor, element: Named | str) -> str:
    """Takes a descriptor or its full name. Empty if there is no comment."""
    return _comments(file.name).get(element if isinstance(element, str) else element.full_name, "")


def describe(field: JsonField) -> str:
    """The comments of a field, of its oneof and of its enums' values, as Markdown."""
    first: Any = field.members[0]
    oneof = first.containing_oneof if len(field.members) > 1 else None
    lines = [comment(first.file, element) for element in (oneof, *field.members) if element]
    for enum in (member.enum_type for member in field.members if member.enum_type):
        for number, word in enum_words(enum).items():
            name = f"{enum.full_name.rpartition('.')[0]}.{enum.values_by_number[number].name}"
            lines += [f"\n- `{word}`: {meaning}" for meaning in [comment(enum.file, name)] if meaning]
    return " ".join(filter(None, lines))

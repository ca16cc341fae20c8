"""The protos' comments. Descriptors do not hold them at run time, so `make generate` saves them beside the stubs."""

import json
from functools import cache
from pathlib import Path
from typing import Protocol

from google.protobuf.descriptor import FileDescriptor

import fairtable


class Named(Protocol):
    @property
    def full_name(self) -> str: ...


def comments_path(proto_name: str) -> Path:
    return Path(fairtable.__file__).parent.parent / (proto_name.removesuffix(".proto") + "_comments.json")


@cache
def _comments(proto_name: str) -> dict[str, str]:
    path = comments_path(proto_name)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def comment(file: FileDescriptor, element: Named | str) -> str:
    """Takes a descriptor or its full name. Empty if there is no comment."""
    return _comments(file.name).get(element if isinstance(element, str) else element.full_name, "")

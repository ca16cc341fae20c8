"""Runs protoc over protos/. Usage: `stubs`, or `descriptors FILE`."""

import sys
from importlib import import_module
from pathlib import Path

from google.protobuf.descriptor import FileDescriptor

from fairtable.protoc import proto_names, write_descriptors, write_stubs

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"
STUBS = ROOT / "clients/python"


def compiled_files() -> list[FileDescriptor]:
    """Read from the stubs, so those are written first."""
    # This import needs the stubs, and `write_stubs` must run without them.
    from fairtable.comments import module_of

    return [import_module(module_of(name)).DESCRIPTOR for name in proto_names(PROTOS)]


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["stubs"]:
            write_stubs(PROTOS, STUBS)
        case ["descriptors", file]:
            write_descriptors(PROTOS, Path(file))
        case _:
            sys.exit(__doc__)

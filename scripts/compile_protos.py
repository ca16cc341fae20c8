"""Runs protoc over protos/. Usage: `stubs`, or `descriptors FILE`."""

import os
import subprocess
import sys
import sysconfig
from importlib import import_module
from pathlib import Path

from google.protobuf.descriptor import FileDescriptor

ROOT = Path(__file__).resolve().parent.parent
STUBS = ROOT / "clients/python"


def proto_names() -> list[str]:
    return sorted(str(path.relative_to(ROOT / "protos")) for path in (ROOT / "protos").rglob("*.proto"))


def compiled_files() -> list[FileDescriptor]:
    """Read from the stubs, so those are written first."""
    # This import needs the stubs, and `write_stubs` must run without them.
    from fairtable.comments import module_of

    return [import_module(module_of(name)).DESCRIPTOR for name in proto_names()]


def protoc(*options: str) -> None:
    # googleapis-common-protos installs google/api/*.proto beside its Python modules.
    includes = [f"-I{ROOT / 'protos'}", f"-I{sysconfig.get_path('purelib')}"]
    plugins_on_path = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    command = [sys.executable, "-m", "grpc_tools.protoc", *includes, *options, *proto_names()]
    subprocess.run(command, check=True, env=plugins_on_path)


def write_stubs() -> None:
    protoc(
        f"--python_out={STUBS}",
        f"--grpc_python_out={STUBS}",
        f"--mypy_out=quiet:{STUBS}",
        f"--mypy_grpc_out=quiet:{STUBS}",
    )
    for stub in (STUBS / "fairtable").rglob("*_pb2.py"):
        (stub.parent / "__init__.py").touch()
        (stub.parent.parent / "__init__.py").touch()


def write_descriptors(file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    protoc("--include_imports", "--include_source_info", f"--descriptor_set_out={file}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["stubs"]:
            write_stubs()
        case ["descriptors", file]:
            write_descriptors(Path(file))
        case _:
            sys.exit(__doc__)

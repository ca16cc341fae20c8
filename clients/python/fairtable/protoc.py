"""Compiles a folder of protos: the server's own, or a plug-in's."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from google.protobuf.descriptor_pb2 import EnumDescriptorProto, FileDescriptorProto, FileDescriptorSet


class CompileError(Exception):
    """protoc has already printed any details."""


def proto_names(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.proto"))


def _import_root(package: str) -> Path:
    """Found without importing the package, whose stubs may be the ones about to be written."""
    spec: Any = find_spec(package)
    return Path(spec.submodule_search_locations[0]).parents[package.count(".")]


def protoc(folder: Path, *options: str) -> None:
    if not (find_spec("grpc_tools") and find_spec("mypy_protobuf")):
        raise CompileError("Compiling protos needs grpcio-tools and mypy-protobuf. Install fairtable[plugins].")
    if not (names := proto_names(folder)):
        raise CompileError(f"There is no .proto file in {folder}.")
    # Both packages keep the protos that others import beside their Python modules.
    includes = [f"-I{root}" for root in (folder, _import_root("fairtable"), _import_root("google.api"))]
    plugins_on_path = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])}
    command = [sys.executable, "-m", "grpc_tools.protoc", *includes, *options, *names]
    if subprocess.run(command, env=plugins_on_path).returncode:
        raise CompileError(f"The protos in {folder} do not compile.")


def write_descriptors(folder: Path, file: Path) -> None:
    """With their comments and all that they import."""
    file.parent.mkdir(parents=True, exist_ok=True)
    protoc(folder, "--include_imports", "--include_source_info", f"--descriptor_set_out={file}")


def write_stubs(folder: Path, out: Path) -> None:
    """Writes each proto's Python modules and their types, and its comments for the OpenAPI document."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        descriptors = Path(scratch, "descriptors")
        protoc(
            folder,
            f"--python_out={out}",
            f"--grpc_python_out={out}",
            f"--mypy_out=quiet:{out}",
            f"--mypy_grpc_out=quiet:{out}",
            "--include_source_info",
            f"--descriptor_set_out={descriptors}",
        )
        protos = FileDescriptorSet.FromString(descriptors.read_bytes()).file
    # This import needs the client's stubs, which may have been missing until now.
    from fairtable.comments import comments_beside, module_of

    for proto in protos:
        module = Path(*module_of(proto.name).split("."))
        for package in module.parents[:-1]:
            (out / package / "__init__.py").touch()
        comments_beside(out / module).write_text(json.dumps(dict(_commented_elements(proto)), indent=2) + "\n")


def _commented_elements(file: FileDescriptorProto) -> Iterator[tuple[str, str]]:
    for location in file.source_code_info.location:
        if not location.leading_comments or len(location.path) % 2:
            continue
        # A path alternates the number of a list in descriptor.proto and an index into that list.
        element: Any = file
        names = [file.package]
        for number, index in zip(location.path[::2], location.path[1::2], strict=True):
            if isinstance(element, EnumDescriptorProto):
                # An enum's values are named in the scope that holds the enum.
                names.pop()
            element = getattr(element, element.DESCRIPTOR.fields_by_number[number].name)[index]
            # A comment on an import belongs to nothing with a name.
            if not hasattr(element, "name"):
                break
            names.append(element.name)
        else:
            yield ".".join(names), " ".join(location.leading_comments.split())

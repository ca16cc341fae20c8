"""Saves each proto's comments as JSON, by full name, for the OpenAPI document and the Python client."""

import json
from collections.abc import Iterator

from compile_protos import ROOT, STUBS, write_descriptors
from google.protobuf.descriptor_pb2 import EnumDescriptorProto, FileDescriptorProto, FileDescriptorSet

from fairtable.comments import comments_beside, module_of


def commented_elements(file: FileDescriptorProto) -> Iterator[tuple[str, str]]:
    for location in file.source_code_info.location:
        if not location.leading_comments or len(location.path) % 2:
            continue
        # A path alternates the number of a list in descriptor.proto and an index into that list.
        element, names = file, [file.package]
        for number, index in zip(location.path[::2], location.path[1::2], strict=True):
            if isinstance(element, EnumDescriptorProto):
                # An enum's values are named in the scope that holds the enum.
                names.pop()
            element = getattr(element, element.DESCRIPTOR.fields_by_number[number].name)[index]
            names.append(element.name)
        yield ".".join(names), " ".join(location.leading_comments.split())


if __name__ == "__main__":
    descriptors = ROOT / "build/protos.binpb"
    write_descriptors(descriptors)
    for proto in FileDescriptorSet.FromString(descriptors.read_bytes()).file:
        if proto.package.startswith("fairtable."):
            module_file = STUBS.joinpath(*module_of(proto.name).split("."))
            comments_beside(module_file).write_text(json.dumps(dict(commented_elements(proto)), indent=2) + "\n")

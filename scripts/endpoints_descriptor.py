"""Writes the descriptor set for Cloud Endpoints. Usage: FILE

It leaves out the HTTP routes. The gateway would otherwise serve them with a JSON mapping of its own, which takes
amounts for cents where fairtable's HTTP face takes whole units.
"""

import sys
from pathlib import Path

from compile_protos import PROTOS
from google.api import annotations_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from fairtable.protoc import write_descriptors


def write_without_routes(file: Path) -> None:
    write_descriptors(PROTOS, file)
    descriptors = FileDescriptorSet.FromString(file.read_bytes())
    for proto in descriptors.file:
        for service in proto.service:
            for method in service.method:
                method.options.ClearExtension(annotations_pb2.http)
    file.write_bytes(descriptors.SerializeToString())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_without_routes(Path(sys.argv[1]))

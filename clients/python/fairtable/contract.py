"""What the protos ask of a call, beyond the types of its fields. The server and the client's generator both read it."""

from typing import Any

from google.api import field_behavior_pb2
from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor

from fairtable.spelling import JsonField
from fairtable.v1 import options_pb2

MAX_PAGE_SIZE = 100


def rule_of(method: MethodDescriptor) -> options_pb2.CallRule:
    """Its `access` is ACCESS_UNSPECIFIED if the RPC states no rule."""
    options: Any = method.GetOptions()
    rule: options_pb2.CallRule = options.Extensions[options_pb2.rule]
    return rule


def is_required(field: FieldDescriptor) -> bool:
    options: Any = field.GetOptions()
    return field_behavior_pb2.REQUIRED in options.Extensions[field_behavior_pb2.field_behavior]


def must_be_given(field: JsonField) -> bool:
    """In a request. A oneof is there to make the caller choose."""
    return len(field.members) > 1 or is_required(field.members[0])

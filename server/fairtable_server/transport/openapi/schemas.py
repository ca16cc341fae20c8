"""Forms as JSON Schemas: what the JSON reader takes and what the writer gives."""

from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.timestamp_pb2 import Timestamp

from fairtable.comments import comment, describe
from fairtable.contract import is_required, must_be_given
from fairtable.spelling import JsonField, enum_words, is_decimal, json_fields, listed_field
from fairtable_server.core.money import MAX_CENTS, json_number
from fairtable_server.transport.json.writer import message_writer

Schema = dict[str, Any]

_SCALARS: dict[int, Schema] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_INT64: {"type": "integer", "format": "int64"},
}
_AMOUNT: Schema = {"type": "number", "minimum": 0, "maximum": json_number(MAX_CENTS), "multipleOf": 0.01}
# A request may put a number or a boolean in a string.
_AS_TEXT = {"number": r"^[0-9]{1,12}(\.[0-9]{1,2})?$", "integer": "^-?[0-9]{1,9}$", "boolean": "^(true|false)$"}


class Schemas:
    """Collects the named schemas that its answers refer to."""

    def __init__(self) -> None:
        self.named: dict[str, Schema] = {}

    def form(self, message: Descriptor, *, request: bool) -> Schema:
        # A form that goes both ways has two schemas, since a request may say the same thing in more ways.
        name = message.full_name.removeprefix("fairtable.").replace("v1.", "") + ("Input" if request else "")
        if name not in self.named:
            self.named[name] = self.object(message, json_fields(message), request=request)
        return {"$ref": f"#/components/schemas/{name}"}

    def object(self, message: Descriptor, fields: tuple[JsonField, ...], *, request: bool) -> Schema:
        schema: Schema = {"type": "object", "description": comment(message.file, message), "properties": {}}
        for field in fields:
            value = self.field(field, request=request)
            if request and not must_be_given(field):
                value = _or_null(value)
            others = " or ".join(f"`{name}`" for name in sorted(field.accepted - {field.name}))
            also = f"\n\nAlso accepted as {others}." if request and others else ""
            schema["properties"][field.name] = value | {"description": describe(field) + also}
        if request:
            required = [field.name for field in fields if must_be_given(field)]
            return schema | {"required": required, "additionalProperties": False}
        # What an empty reply prints, every reply prints, unless a flag leaves it out.
        printed = message_writer(message)(GetMessageClass(message)())
        return schema | {"required": [field.name for field in fields if field.name in printed and not field.omit_if]}

    def field(self, field: JsonField, *, request: bool) -> Schema:
        choices = [self._value(member, request) for member in field.members]
        if len(choices) > 1:
            return {"anyOf": choices}
        first, schema = field.members[0], choices[0]
        not_empty = request and is_required(first) and not first.has_presence
        if first.is_repeated:
            return {"type": "array", "items": schema} | ({"minItems": 1} if not_empty else {})
        return schema | ({"minLength": 1} if not_empty and first.type == FieldDescriptor.TYPE_STRING else {})

    def _value(self, member: FieldDescriptor, request: bool) -> Schema:
        if member.message_type is Timestamp.DESCRIPTOR and not request:
            return {"type": "string", "format": "date-time"}
        if member.message_type and (listed := listed_field(member.message_type)):
            return {"type": "array", "items": self._value(listed, request)}
        if member.message_type:
            return self.form(member.message_type, request=request)
        if member.enum_type:
            return {"type": "string", "enum": list(enum_words(member.enum_type).values())}
        schema = (_AMOUNT if request else {"type": "number"}) if is_decimal(member) else _SCALARS[member.type]
        if request and (pattern := _AS_TEXT.get(schema["type"])):
            return schema | {"type": [schema["type"], "string"], "pattern": pattern}
        return schema


def _or_null(schema: Schema) -> Schema:
    if "type" not in schema or "enum" in schema:
        return {"anyOf": [schema, {"type": "null"}]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return schema | {"type": [*types, "null"]}

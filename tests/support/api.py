"""One way to call any RPC over either face. Requests and replies are in the JSON spelling on both.

api.call("mines.RevealTile", roundId=round_id, tileIndex=0)  -> the reply, or raises Refused
api.refused("roulette.Spin", bearer=session_id, bets=[])     -> the Refused
"""

import json
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from urllib.parse import quote

import grpc
import httpx
import msgspec
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2
from grpc_status import rpc_status

import fairtable
from fairtable.spelling import json_name
from fairtable_server.core.errors import Code
from fairtable_server.transport.http.errors import HTTP_STATUS
from fairtable_server.transport.http.routes import http_bindings
from fairtable_server.transport.json.reader import message_reader, parse_object
from fairtable_server.transport.json.writer import message_writer

ORIGIN = "http://localhost:3000"

_PACKAGES = sorted(stub.parts[-3] for stub in Path(fairtable.__file__).parent.glob("*/v1/*_pb2.py"))
METHODS = {
    f"{package}.{method.name}": method
    for package in _PACKAGES
    for service in import_module(f"fairtable.{package}.v1.{package}_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
UNARY_METHODS = {name: method for name, method in METHODS.items() if not method.client_streaming}

to_json = msgspec.json.Encoder(decimal_format="number").encode


def from_json(text):
    """Amounts are Decimals, so that tests do exact arithmetic."""
    return json.loads(text, parse_float=Decimal)


class Refused(Exception):
    def __init__(self, code, status, reason, message, metadata):
        super().__init__(f"{code} {reason}: {message}")
        self.code, self.status, self.reason, self.message, self.metadata = code, status, reason, message, metadata


class Api:
    def refused(self, rpc, /, bearer=None, **fields):
        with pytest.raises(Refused) as caught:
            self.call(rpc, bearer, **fields)
        return caught.value

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class HttpApi(Api):
    def __init__(self, server):
        limits = httpx.Limits(max_connections=100, keepalive_expiry=3)
        self.client = httpx.Client(base_url=server.url, trust_env=False, timeout=60, limits=limits, verify=False)

    def call(self, rpc, /, bearer=None, **fields):
        method = METHODS[rpc]
        verb, path = http_bindings(method)[0]
        for field in method.input_type.fields:
            if (placeholder := f"{{{field.name}}}") in path:
                path = path.replace(placeholder, quote(fields.pop(json_name(field.file, field.name)), safe=""))
        # The empty Cookie header keeps the client's jar out of it.
        headers = {"Origin": ORIGIN, "Cookie": ""} | ({"Authorization": f"Bearer {bearer}"} if bearer else {})
        placed = {"params": fields} if verb in ("GET", "DELETE") else {"content": to_json(fields)}
        response = self.client.request(verb, path, headers=headers, **placed)
        reply = from_json(response.text)
        if response.status_code == 200:
            return reply
        error = reply["error"]
        assert reply["ok"] is False and error["code"] == response.status_code
        raise Refused(**error)

    def close(self):
        self.client.close()


class GrpcApi(Api):
    def __init__(self, server, port=None):
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        self.channel = grpc.insecure_channel(f"127.0.0.1:{port or server.grpc_port}", options)

    def call(self, rpc, /, bearer=None, **fields):
        method = METHODS[rpc]
        form = GetMessageClass(method.input_type)(**message_reader(method.input_type)(parse_object(to_json(fields))))
        return self.send(rpc, form.SerializeToString(), bearer)

    def send(self, rpc, request_bytes, bearer=None):
        method = METHODS[rpc]
        invoke = self.channel.unary_unary(f"/{method.containing_service.full_name}/{method.name}")
        try:
            reply = invoke(request_bytes, metadata=[("authorization", f"Bearer {bearer}")] * bool(bearer), timeout=60)
        except grpc.RpcError as error:
            if (status := rpc_status.from_call(error)) is None:
                raise
            info = error_details_pb2.ErrorInfo.FromString(status.details[0].value)
            metadata = {json_name(method.containing_service.file, name): fact for name, fact in info.metadata.items()}
            code = Code(status.code)
            raise Refused(HTTP_STATUS[code], code.name, info.reason, status.message, metadata) from None
        form = GetMessageClass(method.output_type).FromString(reply)
        return from_json(to_json(message_writer(method.output_type)(form)))

    def close(self):
        self.channel.close()


FACES = {"http": HttpApi, "grpc": GrpcApi}

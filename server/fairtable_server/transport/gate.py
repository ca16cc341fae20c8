"""What happens around every servicer method, on both faces: access, limits, required fields and metrics."""

import hmac
from collections.abc import Awaitable, Callable, Iterable
from time import perf_counter
from typing import Any

import structlog
from google.api import field_behavior_pb2
from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from fairtable.v1 import options_pb2
from fairtable_server.core.errors import Code, Refusal, SetupError, missing
from fairtable_server.ports.rpc import Call, Servicer
from fairtable_server.runtime.metrics import CALL_SECONDS, REFUSALS
from fairtable_server.runtime.throttle import Throttle

MAX_REQUEST_BYTES = 64 * 1024
# How long a caller may take to send a request's headers, and again its body.
READ_SECONDS = 5

log = structlog.get_logger()


def rule_of(method: MethodDescriptor) -> options_pb2.CallRule:
    options: Any = method.GetOptions()
    rule: options_pb2.CallRule = options.Extensions[options_pb2.rule]
    if rule.access == options_pb2.ACCESS_UNSPECIFIED:
        raise SetupError(f"{method.full_name} does not say who may call it.")
    return rule


def is_required(field: FieldDescriptor) -> bool:
    options: Any = field.GetOptions()
    return field_behavior_pb2.REQUIRED in options.Extensions[field_behavior_pb2.field_behavior]


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def overloaded() -> Refusal:
    message = "The server is overloaded. Nothing was changed; try again shortly."
    return Refusal(Code.RESOURCE_EXHAUSTED, "OVERLOADED", message, retry_after_seconds="1")


class Gate:
    def __init__(self, operator_token: str, throttle: Throttle, failures: Throttle, max_in_flight: int) -> None:
        self._operator_token = operator_token.encode()
        self.throttle = throttle
        self.failures = failures
        self.max_in_flight = max_in_flight
        self.in_flight = 0

    def require_operator(self, call: Call) -> None:
        # Unlike players' tokens, this one may have been chosen by a person, so guessing is cut off.
        self.failures.check("operator", call.address)
        if not hmac.compare_digest(call.bearer.encode(), self._operator_token):
            self.failures.admit("operator", call.address)
            message = "This call needs Authorization: Bearer with the OPERATOR_TOKEN."
            raise Refusal(Code.UNAUTHENTICATED, "OPERATOR_ONLY", message)

    def endpoints(self, servicers: Iterable[Servicer], face: str) -> list["Endpoint"]:
        return [
            Endpoint(self, servicer, method, face) for servicer in servicers for method in servicer.descriptor.methods
        ]


class Endpoint:
    """One RPC on one face."""

    def __init__(self, gate: Gate, servicer: Servicer, method: MethodDescriptor, face: str) -> None:
        self.method = method
        self.rule = rule = rule_of(method)
        self.form_type: type[Message] = GetMessageClass(method.input_type)
        self._gate = gate
        self._name = f"{servicer.descriptor.name}.{method.name}"
        self._answer: Callable[[Any, Call], Awaitable[Message]] = getattr(servicer, rule.repeats or method.name)
        self._guarded = rule.rate_limited or rule.access in (
            options_pb2.ACCESS_OPERATOR,
            options_pb2.ACCESS_JOB,
        )
        self._required = [(field.name, field.has_presence) for field in method.input_type.fields if is_required(field)]
        self._observe = CALL_SECONDS.labels(self._name, face).observe

    async def invoke(self, form: Any, call: Call) -> Message:
        """Raises nothing but Refusal."""
        gate = self._gate
        started = perf_counter()
        gate.in_flight += 1
        try:
            if gate.in_flight > gate.max_in_flight:
                raise overloaded()
            if self._guarded:
                self._guard(call)
            for name, has_presence in self._required:
                if not (form.HasField(name) if has_presence else getattr(form, name)):
                    raise missing(name)
            return await self._answer(form, call)
        except Refusal as refusal:
            raise self._counted(refusal, call) from None
        except Exception:
            log.exception("call failed", rpc=self._name)
            failure = Refusal(Code.INTERNAL, "INTERNAL", "The server failed. Its log has the details.")
            raise self._counted(failure, call) from None
        finally:
            gate.in_flight -= 1
            self._observe(perf_counter() - started)

    def _guard(self, call: Call) -> None:
        access = self.rule.access
        if access == options_pb2.ACCESS_OPERATOR or (access == options_pb2.ACCESS_JOB and not call.from_app_engine):
            self._gate.require_operator(call)
        if self.rule.rate_limited:
            self._gate.throttle.admit(self._name, call.address)

    def _counted(self, refusal: Refusal, call: Call) -> Refusal:
        if refusal.code is Code.UNAUTHENTICATED:
            # Only failures are limited, so that nobody can lock out the players who share their address.
            try:
                self._gate.failures.admit("player", call.address)
            except Refusal as limited:
                refusal = limited
        REFUSALS.labels(self._name, refusal.code.name).inc()
        return refusal

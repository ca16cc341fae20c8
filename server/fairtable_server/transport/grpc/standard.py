"""gRPC's own health and reflection services. Anyone may call them, so only a few calls may stay open."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from fairtable_server.core.errors import Refusal
from fairtable_server.transport.grpc.face import IDLE_STREAM_SECONDS, abort
from fairtable_server.transport.stragglers import Stragglers

MAX_OPEN_CALLS = 256


def add_standard_services(server: grpc.aio.Server, health_servicer: Any, services: Sequence[str]) -> None:
    reflector: Any = reflection.aio.ReflectionServicer([*services, health.SERVICE_NAME, reflection.SERVICE_NAME])
    open_calls = Stragglers(MAX_OPEN_CALLS, IDLE_STREAM_SECONDS)

    async def check(requests: Any, context: Any) -> None:
        async for request in requests:
            await context.write(await health_servicer.Check(request, context))
            return

    async def watch(requests: Any, context: Any) -> None:
        async for request in requests:
            await health_servicer.Watch(request, context)

    async def reflect(requests: Any, context: Any) -> None:
        async for reply in reflector.ServerReflectionInfo(requests, context):
            await context.write(reply)

    def bounded(answer: Callable[[Any, Any], Awaitable[None]], request_type: Any) -> Any:
        async def handle(requests: Any, context: Any) -> None:
            try:
                await open_calls.wait(answer(requests, context))
            except Refusal as too_slow:
                await abort(context, too_slow)

        return grpc.stream_stream_rpc_method_handler(
            handle, request_type.FromString, lambda reply: reply.SerializeToString()
        )

    handlers = {
        health.SERVICE_NAME: {
            "Check": bounded(check, health_pb2.HealthCheckRequest),
            "Watch": bounded(watch, health_pb2.HealthCheckRequest),
        },
        reflection.SERVICE_NAME: {"ServerReflectionInfo": bounded(reflect, reflection_pb2.ServerReflectionRequest)},
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(*service) for service in handlers.items()])

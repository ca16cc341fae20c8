"""The gRPC face through the generated stubs, with nothing of the server's in between."""

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable.roulette.v1.roulette_pb2_grpc import RouletteServiceStub
from tests.support.api import GrpcApi

GAMES = [f"fairtable.{game}.v1.{game.title()}Service" for game in ("roulette", "mines", "poker")]


@pytest.fixture
def channel(embedded):
    with GrpcApi(embedded) as api:
        yield api.channel


def test_reflection_and_health_know_every_game(channel):
    database = ProtoReflectionDescriptorDatabase(channel)
    for service in GAMES:
        assert service in database.get_services()
        assert database.FindFileContainingSymbol(service).service
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
        assert health.status == health.SERVING


def test_money_is_in_cents_and_errors_are_rich(channel):
    stub = RouletteServiceStub(channel)
    session = stub.CreateSession(pb.CreateSessionForm(game_mode=pb.GAME_MODE_TESTING, balance_cents=1000))
    metadata = [("authorization", f"Bearer {session.session_id}")]
    spin = stub.Spin(pb.SpinForm(bets=[pb.BetForm(bet_amount_cents=29, number=0)], winning_number=0), metadata=metadata)
    assert (spin.win_sum_cents, spin.balance_cents) == (1044, 2015)

    with pytest.raises(grpc.RpcError) as caught:
        stub.Spin(pb.SpinForm(bets=[pb.BetForm(bet_amount_cents=-100, number=0)]), metadata=metadata)
    info = error_details_pb2.ErrorInfo()
    assert rpc_status.from_call(caught.value).details[0].Unpack(info)
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert (info.reason, info.metadata["field"]) == ("STAKE_OUT_OF_RANGE", "bets[0].bet_amount_cents")


@pytest.mark.parametrize(
    "form",
    [
        pb.CreateSessionForm(game_mode=pb.GAME_MODE_TESTING, balance_cents=-1),
        pb.CreateSessionForm(game_mode=pb.GAME_MODE_TESTING, balance_cents=2**63 - 1),
        pb.CreateSessionForm(game_mode=7),
    ],
)
def test_values_that_only_grpc_can_carry_are_refused(channel, form):
    with pytest.raises(grpc.RpcError) as caught:
        RouletteServiceStub(channel).CreateSession(form)
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_an_oversized_message_is_refused(channel):
    with pytest.raises(grpc.RpcError) as caught:
        RouletteServiceStub(channel).Spin(pb.SpinForm(client_seed="x" * 70_000))
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED

"""Walks the descriptors: every RPC refuses a caller without its credentials, but for a short list."""

import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from fairtable.contract import rule_of
from fairtable.roulette.v1 import roulette_pb2
from fairtable.roulette.v1.roulette_pb2_grpc import RouletteServiceStub
from fairtable.v1.options_pb2 import ACCESS_PUBLIC
from tests.support.api import FACES, METHODS, UNARY_METHODS, GrpcApi
from tests.support.play import starting_token
from tests.support.server import JWT_SECRET, OPERATOR_TOKEN, SECRET_KEY
from tests.support.world import World

PUBLIC = {
    "demo.CreateGuest",
    "dice.GetPaytable",
    "mines.GetPaytable",
    "poker.CreateUser",
    "poker.GetPaytable",
    "poker.GetUserRankings",
    "poker.RecoverUser",
    "roulette.GetPaytable",
    "video_poker.GetPaytable",
}


def test_the_walk_covers_all_that_is_served(embedded):
    with GrpcApi(embedded) as api:
        served = {name for name in ProtoReflectionDescriptorDatabase(api.channel).get_services() if "grpc." not in name}
    assert served == {method.containing_service.full_name for method in METHODS.values()}
    assert {name for name, method in METHODS.items() if rule_of(method).access == ACCESS_PUBLIC} == PUBLIC
    assert METHODS.keys() - UNARY_METHODS.keys() == {"roulette.StreamSpins"}


@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize("rpc", sorted(UNARY_METHODS.keys() - PUBLIC))
def test_the_wrong_credentials_are_refused(embedded, face, rpc):
    method = METHODS[rpc]
    with FACES[face](embedded) as api:
        world = World.open(api)
        before, fields, right = world.state(api), world.valid_fields(method), world.bearer(method)
        if "roundId" in fields:
            fields["roundId"] = f"round_{world.reference}{'0' * 32}"
        others = {world.session, world.wallet_token, world.one.token, OPERATOR_TOKEN, JWT_SECRET, SECRET_KEY} - {right}
        for bearer in (None, right[:-2], starting_token(secret="x" * 32), *others):
            refused = api.refused(rpc, bearer, **fields)
            assert refused.code == 401 or refused.reason == "ROUND_NOT_FOUND"
        assert world.state(api) == before


def test_a_stream_checks_its_session_for_every_spin(embedded):
    spin = roulette_pb2.SpinForm(bets=[roulette_pb2.BetForm(bet_amount_cents=100, number=1)])
    with GrpcApi(embedded) as api:
        assert [each.error.code for each in RouletteServiceStub(api.channel).StreamSpins(iter([spin] * 2))] == [16, 16]

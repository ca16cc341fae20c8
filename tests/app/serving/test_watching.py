"""TLS, metrics and logs."""

import json
import ssl

import grpc
import httpx
import trustme
from prometheus_client.parser import text_string_to_metric_families

from fairtable.mines.v1.mines_pb2 import GetPaytableForm
from fairtable.mines.v1.mines_pb2_grpc import MinesServiceStub
from tests.support.api import GrpcApi, HttpApi
from tests.support.play import bet
from tests.support.server import OPERATOR_TOKEN, SECRETS, Server
from tests.support.world import World


def test_tls_on_both_faces(tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    with Server(tmp_path, "--demo", env={"TLS_CERT_FILE": "cert.pem", "TLS_KEY_FILE": "key.pem"}) as server:
        url = f"https://127.0.0.1:{server.port}"
        with httpx.Client(base_url=url, verify=trusting, headers={"Origin": url}, trust_env=False) as client:
            assert "Secure" in client.post("/create", json={"gameMode": "testing", "balance": 1}).headers["set-cookie"]
        credentials = grpc.ssl_channel_credentials(authority.cert_pem.bytes())
        with grpc.secure_channel(f"127.0.0.1:{server.grpc_port}", credentials) as channel:
            assert MinesServiceStub(channel).GetPaytable(GetPaytableForm(), timeout=30).grid_size == 25


def test_a_bad_certificate_stops_the_start_clearly(tmp_path):
    (tmp_path / "bad.pem").write_text("not a certificate")
    result = Server(tmp_path, env={"TLS_CERT_FILE": "bad.pem", "TLS_KEY_FILE": "bad.pem"}).command("serve")
    assert result.returncode == 1 and "TLS_CERT_FILE" in result.stderr and "Traceback" not in result.stderr


def test_metrics_are_the_operators_and_no_secret_is_logged_or_stored(tmp_path):
    with (
        Server(tmp_path, "--demo", env={"LOG_LEVEL": "Debug"}) as server,
        HttpApi(server) as http,
        GrpcApi(server) as rpc,
    ):
        world = World.open(http)
        rpc.call("roulette.Spin", world.session, bets=[bet(1, 1)])
        rpc.refused("mines.CashOut", roundId=world.round_id)
        http.client.get("/", params={"token": world.wallet_token})
        assert http.client.get("/metrics").status_code == 401
        text = http.client.get("/metrics", headers={"Authorization": f"Bearer {OPERATOR_TOKEN}"}).text
        stored = b"".join(file.read_bytes() for file in server.data_dir.glob("fairtable.*")).decode("latin-1")
        seed = http.call("roulette.EndSession", world.session)["serverSeed"]

    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["fairtable_call_seconds_count", "grpc", "RouletteService.Spin"] == 1
    assert samples["fairtable_refusals_total", "FAILED_PRECONDITION", "MinesService.CashOut"] == 1
    assert samples["fairtable_commit_batch_size_count",] > 0
    assert {("fairtable_outbox_oldest_seconds",), ("fairtable_unsettled_oldest_seconds",)} <= samples.keys()

    assert world.reference in stored
    for secret in (*world.secrets(), *SECRETS.values(), seed, bytes.fromhex(seed).decode("latin-1")):
        assert secret not in server.log() + text + stored
    entries = [json.loads(line) for line in server.log().splitlines() if not line.startswith("fairtable serves")]
    assert entries and all({"severity", "message", "time"} <= entry.keys() for entry in entries)

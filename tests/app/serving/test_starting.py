"""What a start needs, and what it says when that is missing."""

import json
import socket
import stat

import httpx
import pytest

from tests.support.api import GrpcApi, HttpApi
from tests.support.play import guest, wallet_balance
from tests.support.server import NO_SECRETS, Server


def test_missing_secrets_are_made_once_and_kept_for_the_owner(tmp_path):
    server = Server(tmp_path, "--demo", env=NO_SECRETS)
    with server, HttpApi(server) as api:
        token = guest(api, 7)
    file = server.data_dir / "secrets.json"
    assert len(set(json.loads(file.read_text()).values())) == 3
    assert (stat.S_IMODE(file.stat().st_mode), stat.S_IMODE(server.data_dir.stat().st_mode)) == (0o600, 0o700)
    with server, HttpApi(server) as api:
        assert wallet_balance(api, token) == 7
        issued = server.command("token", "12.50").stdout.strip()
        assert api.call("roulette.CreateSession", issued, gameMode="normal")["balance"] == 12.5


def test_only_the_flag_hands_out_free_money(tmp_path):
    with Server(tmp_path, env={"DEMO": "true"}) as server, GrpcApi(server) as api:
        assert api.refused("demo.CreateGuest").reason == "DEMO_ONLY"
        assert api.refused("roulette.CreateSession", gameMode="testing", balance=1).code == 403


def test_a_store_keeps_its_mode_and_its_key(new_store_settings, tmp_path):
    settings = new_store_settings()
    with Server(tmp_path, "--demo", env=settings):
        pass
    assert "demo store" in Server(tmp_path, env=settings).refusal()
    assert "SECRET_KEY" in Server(tmp_path, "--demo", env=settings | {"SECRET_KEY": "x" * 32}).refusal()


def test_a_second_server_on_one_folder_is_refused(tmp_path):
    with Server(tmp_path):
        assert "Another fairtable is using" in Server(tmp_path).refusal()


@pytest.mark.parametrize(("port", "flag"), [("port", "--port"), ("grpc_port", "--grpc-port")])
def test_a_port_in_use_says_how_to_pick_another(tmp_path, port, flag):
    server = Server(tmp_path)
    with socket.create_server(("127.0.0.1", getattr(server, port)), reuse_port=True):
        assert flag in server.refusal()


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"PLATFORM_URL": "http://127.0.0.1:1", "PLATFORM_SECRET": "x"}, "--demo cannot be used with PLATFORM_URL"),
        ({"PORT": "http"}, "PORT"),
        ({"JWT_SECRET": "hunter2"}, "JWT_SECRET"),
        ({"ALLOWED_ORIGINS": "*"}, "ALLOWED_ORIGINS"),
        ({"PUBLIC_URL": "casino.example"}, "PUBLIC_URL"),
        ({"MIN_STAKE": "0.001"}, "MIN_STAKE"),
        ({"MAX_STAKE": "0.05"}, "MAX_STAKE"),
        ({"TLS_KEY_FILE": __file__}, "TLS_CERT_FILE"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, named):
    message = Server(tmp_path, "--demo", env=settings).refusal()
    assert named in message and "hunter2" not in message


def test_a_dot_env_file_as_windows_saves_it(tmp_path):
    lines = ['allowed_origins = "HTTPS://Casino.Example:443/ , https://b.example"', "MIN_STAKE= 1.50 ", "PLATFORM_URL="]
    (tmp_path / ".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    with Server(tmp_path) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        assert client.get("/mines/paytable").json()["limits"]["minStake"] == 1.5
        origins = ("https://casino.example", "https://b.example", server.url, "http://localhost:3000")
        assert [client.get("/health", headers={"Origin": each}).status_code for each in origins] == [200, 200, 200, 403]

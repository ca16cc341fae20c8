"""A mistake in the settings stops a real server, and an existing store has a way out of each refusal."""

import json

import jwt
import pytest

from fairtable_server.core.time import system_clock
from tests.office.steps import assert_books_add_up, error, funded_player, output, spin
from tests.support.api import HttpApi
from tests.support.in_process import InProcess
from tests.support.platform import PLATFORM_SECRET, dead_address
from tests.support.play import starting_token, wallet_balance
from tests.support.server import JWT_SECRET, SECRET_KEY, SECRETS, Server, fairtable, free_port


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("MAX_STAKE: 50", ".env, line 3 cannot be read"),
        ("MAX_STAKES=50", ".env, line 3: MAX_STAKES is not a setting. Did you mean MAX_STAKE?"),
        (f"PLATFORM_SECRET={PLATFORM_SECRET}\nPLATFROM_URL=http://127.0.0.1:1", "Did you mean PLATFORM_URL?"),
        (f"PLATFORM_SECRET={PLATFORM_SECRET}\nWALLET_URL=http://127.0.0.1:1", "PLATFORM_URL is not set"),
    ],
    ids=["colon", "near miss", "misspelt URL", "URL under another name"],
)
def test_a_mistake_in_dot_env_stops_the_start(tmp_path, line, message):
    (tmp_path / ".env").write_text(f"# Limits\n\n{line}\n")
    server = Server(tmp_path)
    assert message in server.refusal()
    assert not server.data_dir.exists()


def test_a_name_that_is_ignored_is_logged_without_its_value(tmp_path):
    (tmp_path / ".env").write_text("STAKE_LIMIT=hunter2\n")
    with Server(tmp_path, env={"LOGLEVEL": "debug", "EDITOR": "vi"}) as server:
        causes = [json.loads(line)["cause"] for line in server.log().splitlines() if "ignored a variable" in line]
    assert causes == [
        ".env, line 1 gives no setting.",
        "The environment: LOGLEVEL is not a setting. Did you mean LOG_LEVEL?",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"JWT_SECRET": SECRET_KEY}, "JWT_SECRET and SECRET_KEY are the same"),
        ({"OPERATOR_TOKEN": JWT_SECRET}, "JWT_SECRET and OPERATOR_TOKEN are the same"),
        ({"PLATFORM_SECRET": SECRET_KEY}, "Change PLATFORM_SECRET;"),
        ({"PLATFORM_SECRET": "x"}, "PLATFORM_SECRET is too short"),
        ({"JWT_SECRET": "j" * 31}, "JWT_SECRET is too short: it needs at least 32 bytes"),
    ],
)
def test_an_unfit_secret_stops_the_start(tmp_path, settings, message):
    with dead_address() as url:
        platform = {"PLATFORM_URL": url, "PLATFORM_SECRET": PLATFORM_SECRET}
        assert message in Server(tmp_path, env=platform | settings).refusal()


@pytest.mark.parametrize(("kept", "message"), [("j" * 31, "too short"), (SECRET_KEY, "the same"), (7, "secrets.json")])
def test_so_does_one_in_secrets_json(tmp_path, kept, message):
    with Server(tmp_path, env={"JWT_SECRET": None}) as server:
        pass
    (server.data_dir / "secrets.json").write_text(json.dumps({"JWT_SECRET": kept}))
    assert message in server.refusal()


def test_the_other_commands_refuse_an_unfit_secret_that_they_would_sign_with(tmp_path):
    short = {"PLATFORM_SECRET": "x", "JWT_SECRET": "j" * 31}
    with dead_address() as url:
        for command in (("check-wallet", url), ("token", 5), ("platform", "--port", free_port())):
            assert error(fairtable(*command, cwd=tmp_path, env=short)).count("too short") == 1


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_secret_is_kept_as_typed(tmp_path, quote):
    typed = "ab${cd}ef$gh#" + "0" * 32
    (tmp_path / ".env").write_text(f"JWT_SECRET={quote}{typed}{quote}\n")
    with Server(tmp_path, env={"JWT_SECRET": None}) as server, HttpApi(server) as api:
        assert api.call("roulette.CreateSession", starting_token(secret=typed), gameMode="normal")["balance"] == 100


@pytest.mark.filterwarnings("ignore::jwt.InsecureKeyLengthWarning")
@pytest.mark.parametrize("unfit", ["sixteen-to-31-bytes", SECRET_KEY], ids=["short", "shared"])
def test_a_store_that_was_served_under_an_unfit_jwt_secret_loses_nothing_by_a_new_one(tmp_path, unfit):
    server = Server(tmp_path, env={"JWT_SECRET": unfit})
    # In process nothing checks the secrets, so this leaves the store that 0.1.0 would.
    with InProcess(server.data_dir, system_clock(), SECRETS | {"JWT_SECRET": unfit}) as api:
        _, wallet_token = funded_player(api, 70)
        tokens = {name: starting_token(secret=unfit, jti=name) for name in ("ended", "open", "unused")}
        ended, playing = (
            api.call("roulette.CreateSession", tokens[name], gameMode="normal") for name in ("ended", "open")
        )
        balance = spin(api, playing)["balance"]
        old_receipt = api.call("roulette.EndSession", ended["sessionId"])["receipt"]
    assert "JWT_SECRET" in server.refusal()
    output(server.command("backup", "backup"))

    def claims(token, secret):
        return jwt.decode(
            token, jwt.Key.from_secret(secret, "HS256"), ["HS256"], {"verify_aud": False, "verify_exp": False}
        )

    def signed_again(name):
        return jwt.encode(claims(tokens[name], unfit), jwt.Key.from_secret(JWT_SECRET, "HS256"), "HS256")

    server.env["JWT_SECRET"] = JWT_SECRET
    with server, HttpApi(server) as api:
        assert wallet_balance(api, wallet_token) == 70
        receipt = api.call("roulette.EndSession", playing["sessionId"])["receipt"]
        assert claims(receipt, JWT_SECRET)["endBalance"] == balance
        assert claims(json.loads(output(server.command("receipt", "ended")))["receipt"], JWT_SECRET) == claims(
            old_receipt, unfit
        )
        assert api.call("roulette.CreateSession", signed_again("unused"), gameMode="normal")["balance"] == 100
        assert api.refused("roulette.CreateSession", signed_again("ended"), gameMode="normal").reason == (
            "TOKEN_ALREADY_USED"
        )
        assert_books_add_up(server)


def test_a_store_that_was_sealed_under_an_expanded_key_is_told_how_to_write_it(tmp_path):
    with Server(tmp_path, env={"SECRET_KEY": "abef" + "0" * 32}) as server, HttpApi(server) as api:
        _, token = funded_player(api, 70)
    server.env["SECRET_KEY"] = None
    (tmp_path / ".env").write_text("SECRET_KEY='ab${cd}ef" + "0" * 32 + "'")
    assert "each ${NAME} replaced" in server.refusal()
    (tmp_path / ".env").write_text("SECRET_KEY='abef" + "0" * 32 + "'")
    with server, HttpApi(server) as api:
        assert wallet_balance(api, token) == 70

import re
import subprocess
from pathlib import Path

from tests.support.relay import Relay

CLIENT = Path(__file__).parents[2] / "clients/typescript"


def node(*arguments):
    done = subprocess.run(["node", *arguments], cwd=CLIENT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_example_plays_each_game_to_its_end(demo_server):
    output = node("dist/example.js", f"http://127.0.0.1:{demo_server.grpc_port}")
    assert re.findall(r"(\S+): ended", output) == ["roulette", "mines", "dice", "video-poker", "poker"]
    assert len(re.findall(r"streamed \d+$", output, re.MULTILINE)) == 3
    roll, payout = re.search(r"roll of (.*), which pays (.*)", output).groups()
    assert payout == ("9.90" if float(roll) < 50 else "0.00")
    assert "more than the balance" in output


def test_layout_bets_are_paid(demo_server):
    script = """
        import { bearer, connect } from "fairtable-client";
        import { GameMode, Group } from "fairtable-client/roulette/v1/roulette_pb";
        const { roulette } = connect(`http://127.0.0.1:${process.argv[1]}`);
        const { sessionId } = await roulette.createSession({ gameMode: GameMode.TESTING, balanceCents: 10_00n });
        const positions = [{ case: "group", value: Group.DOZEN2 }, { case: "numbers", value: { numbers: [20, 17] } }];
        const bets = positions.map((betType) => ({ betAmountCents: 1_00n, betType }));
        const { winningBets } = await roulette.spin({ bets, winningNumber: 17 }, bearer(sessionId));
        console.log(winningBets.map((bet) => bet.payoutCents).join(" "));
    """
    assert node("--input-type=module", "--eval", script, str(demo_server.grpc_port)).split() == ["300", "1800"]


def test_a_lost_reply_does_not_double_a_spin(demo_server):
    script = """
        import { bearer, connect } from "fairtable-client";
        const [direct, lossy] = process.argv.slice(1).map((port) => connect(`http://127.0.0.1:${port}`).roulette);
        const session = bearer((await direct.createSession({ gameMode: 2, balanceCents: 10_00n })).sessionId);
        const form = { bets: [{ betAmountCents: 1_00n, betType: { case: "number", value: 7 } }] };
        console.log(`${(await lossy.spin(form, session)).nonce} ${(await lossy.spin(form, session)).nonce}`);
    """
    with Relay(demo_server.grpc_port) as relay:
        relay.losses = 2
        output = node("--input-type=module", "--eval", script, str(demo_server.grpc_port), str(relay.port))
    assert (relay.losses, output.split()) == (0, ["1", "2"])

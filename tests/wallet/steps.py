"""The ways to put wallet money in play, behind one face, so that a test covers them all."""

from decimal import Decimal

from fairtable_server.games.video_poker.paytable import PRIZES
from tests.support.play import bet, new_id

_SEED_FIELDS = ("nextServerSeedHash", "serverSeedHash", "clientSeed", "nextNonce")


class MinesPlay:
    """A stake of 5.00."""

    start_rpc, current_rpc = "mines.StartRound", "mines.GetCurrentRound"
    history_rpc, history_field = "mines.ListRounds", "rounds"

    def __init__(self, token):
        self.token = token
        self.start_id, self.end_id = new_id(), new_id()

    def start(self, api, **fields):
        self.started = api.call(self.start_rpc, **self.start_fields(), requestId=self.start_id, **fields)
        return self.started

    def start_fields(self):
        return {"token": self.token, "betAmount": 5, "mineCount": 1}

    def seeds(self, api):
        """What the player's next bet will be drawn from."""
        current = api.call(self.current_rpc, token=self.token)
        return {name: current[name] for name in _SEED_FIELDS if name in current}

    def history(self, api):
        return api.call(self.history_rpc, token=self.token)[self.history_field]

    def play(self, api):
        """Starts, and plays to where there is something to pay out. Returns how many cents."""
        while api.call("mines.RevealTile", roundId=self.start(api)["roundId"], tileIndex=0)["result"] == "mine":
            self.start_id = new_id()
        return 505

    def end(self, api):
        return api.call("mines.CashOut", roundId=self.started["roundId"], requestId=self.end_id)


class RoulettePlay(MinesPlay):
    start_rpc = "roulette.CreateSession"

    def start_fields(self):
        return {"gameMode": "normal", "walletToken": self.token, "buyIn": 5}

    def play(self, api):
        spin = api.call("roulette.Spin", self.start(api)["sessionId"], bets=[bet(Decimal("1.29"), "odd")])
        return int(spin["balance"] * 100)

    def end(self, api):
        return api.call("roulette.EndSession", self.started["sessionId"], requestId=self.end_id)


class VideoPokerPlay(MinesPlay):
    start_rpc, current_rpc = "video_poker.Deal", "video_poker.GetCurrentRound"
    history_rpc = "video_poker.ListRounds"

    def start_fields(self):
        return {"token": self.token, "betAmount": 5}

    def play(self, api):
        """One deal in five pays as it is, so this needs a wallet of 1,000."""
        while not (times := PRIZES.get(self.start(api)["hand"])):
            self.end(api)
            self.start_id = new_id()
        return 500 * times

    def end(self, api):
        return api.call("video_poker.Draw", roundId=self.started["roundId"], requestId=self.end_id)


class DicePlay(MinesPlay):
    """A roll is over with its start, so it has no `play` or `end`. It wins 5.05 in 98 cases out of 100."""

    start_rpc, current_rpc = "dice.Roll", "dice.GetNextBet"
    history_rpc, history_field = "dice.ListBets", "rolls"

    def start_fields(self):
        return {"token": self.token, "betAmount": 5, "target": 98, "direction": "under"}

    def win(self, api):
        while not self.start(api)["won"]:
            self.start_id = new_id()
        return self.started


PLAYS = {"mines": MinesPlay, "roulette": RoulettePlay}
# Those that stay open after their start, those with a seed that outlives a failed start, and all of them.
OPEN_PLAYS = PLAYS | {"video-poker": VideoPokerPlay}
SEEDED_PLAYS = {"mines": MinesPlay, "video-poker": VideoPokerPlay, "dice": DicePlay}
ALL_PLAYS = OPEN_PLAYS | SEEDED_PLAYS


def assert_audit_passes(server):
    result = server.command("audit")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout

from fairtable_limbo.game import GAME
from fairtable_server.testing.contract import InstantContract


class TestLimbo(InstantContract):
    game = GAME

    def bet(self, stake):
        return "Play", {"betAmount": stake, "target": 2}

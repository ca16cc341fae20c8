"""Roulette as the contract plays it: a buy-in, one spin and the end."""

from functools import partial

from fairtable_server.testing.contract.casino import pages
from fairtable_server.testing.contract.players import Player


class RoulettePlayer(Player):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._spun = set()

    def _pay_in(self, stake, request_id):
        fields = {"gameMode": "normal", "walletToken": self.token, "buyIn": stake, "requestId": request_id}
        return self.change("CreateSession", **fields)

    def _spin(self, session):
        if session["sessionId"] not in self._spun:
            self._spun.add(session["sessionId"])
            self.change("Spin", session["sessionId"], bets=[{"betAmount": session["balance"], "betType": "red"}])

    def open_play(self, moves=1):
        # Without a spin, an idle session is first looked at when the hours that it began under are up.
        self._spin(session := self.pay_in())
        return session

    def finish(self, paid_in):
        try:
            self._spin(paid_in)
        finally:
            ended = self.change("EndSession", paid_in["sessionId"])
        return ended

    def history(self):
        sessions = [session["sessionId"] for session in reversed(self.payments.values())]
        return [page for session in sessions for page in pages(partial(self.call, "ListSpins", session))]

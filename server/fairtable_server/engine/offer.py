"""A game as the house offers it now."""

from typing import Generic

from fairtable_server.engine.house import House
from fairtable_server.engine.replay import Rulebook
from fairtable_server.engine.rules import Bet, Shown
from fairtable_server.engine.terms import Limits, Terms

# Rounding a payout down costs less than a cent, which is then under a tenth of the stake.
LEAST_ROUNDED_STAKE_CENTS = 10


class Offer(Generic[Bet, Shown]):
    """`terms` and `limits` are those of the next bet."""

    def __init__(self, house: House, rulebook: Rulebook[Bet, Shown]) -> None:
        policy, rules = house.policy, rulebook.rules
        self._house = house
        self._rulebook = rulebook
        self.game = rulebook.game
        self.terms = Terms(policy.max_payout_cents, rules.return_to_player.as_integer_ratio())
        least_cents = max(policy.min_stake_cents, LEAST_ROUNDED_STAKE_CENTS * rules.rounds_down)
        self.limits = Limits(least_cents, policy.max_stake_cents, policy.max_payout_cents, policy.max_bets)

    def admit(self, bet: Bet) -> int:
        """The bet's stake. Raises the Refusal that placing it would meet."""
        return self._rulebook.admit(bet, self.limits, self.terms)

"""Playing a bet from its seeds. Play, history, `verify`, the audit, exports and `simulate` all come here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, Literal, get_args, get_origin

import msgspec

from fairtable_server.core.errors import Code, Refusal, SetupError, invalid
from fairtable_server.core.fair import Chance
from fairtable_server.core.money import format_cents
from fairtable_server.engine.rules import Bet, InstantRules, Move, Outcome, RoundRules, Rules, Shown, State
from fairtable_server.engine.terms import Limits, Terms

# Why play is over: by the rules, because another move could pass the cap, or because it was cashed out or left idle.
Ending = Literal["rules", "cap", "stopped"]

_encode = msgspec.json.Encoder().encode


def to_text(value: object) -> str:
    """A bet, a move or outcomes, as they are stored."""
    return _encode(value).decode()


def round_over() -> Refusal:
    return Refusal(Code.FAILED_PRECONDITION, "ROUND_OVER", "This round is over.")


class Replay(ABC, Generic[Shown]):
    """Where one bet's play stands."""

    __slots__ = ("ending", "payout_cents", "refunded")

    ending: Ending | None
    # None while it is open.
    payout_cents: int | None
    refunded: bool

    @property
    @abstractmethod
    def shown(self) -> Shown: ...

    def move(self, move: Any) -> None:
        raise round_over()

    def stop(self) -> None:
        raise round_over()


class InstantReplay(Replay[Outcome]):
    __slots__ = ("_outcome",)

    def __init__(self, rules: InstantRules[Bet, Outcome], bet: Bet, terms: Terms, outcome: Outcome) -> None:
        self._outcome = outcome
        self.ending, self.payout_cents, self.refunded = "rules", rules.payout(bet, outcome, terms), False

    @property
    def shown(self) -> Outcome:
        return self._outcome


class RoundReplay(Replay[Shown], Generic[Bet, State, Move, Shown]):
    __slots__ = ("_bet", "_rules", "_state", "_terms", "_view")

    def __init__(self, rules: RoundRules[Bet, State, Move, Shown], bet: Bet, terms: Terms, chance: Chance) -> None:
        self._rules, self._bet, self._terms = rules, bet, terms
        self.ending, self.payout_cents, self.refunded = None, None, False
        self._reach(rules.deal(bet, chance, terms))

    @property
    def shown(self) -> Shown:
        return self._view

    def move(self, move: Move) -> None:
        if self.ending:
            raise round_over()
        self._reach(self._rules.apply(self._state, move))

    def stop(self) -> None:
        if self.ending:
            raise round_over()
        self._end("stopped")

    def _reach(self, state: State) -> None:
        rules, cap_cents = self._rules, self._terms.max_payout_cents
        over = rules.is_over(state)
        self._state, self._view = state, rules.view(state, over)
        if over:
            self._end("rules")
        elif self._terms.cuts_wins:
            if (rules.worth(self._view) or 0) >= cap_cents:
                self._end("cap")
        elif rules.most_after_next_move(self._view) > cap_cents:
            self._end("cap")

    def _end(self, ending: Ending) -> None:
        worth_cents = self._rules.worth(self._view)
        self.ending, self.refunded = ending, worth_cents is None
        if worth_cents is None:
            worth_cents = self._rules.cost(self._bet)
        self.payout_cents = min(worth_cents, self._terms.max_payout_cents) if self._terms.cuts_wins else worth_cents
        if ending != "rules":
            self._view = self._rules.view(self._state, True)


class Rulebook(Generic[Bet, Shown]):
    """A game's rules, with what the engine needs in order to apply them to stored play."""

    def __init__(self, game: str, rules: Rules[Bet, Shown]) -> None:
        self.game = game
        self.rules = rules
        self.is_instant = isinstance(rules, InstantRules)
        self.moves_repeat = isinstance(rules, RoundRules) and rules.moves_repeat
        types = _type_arguments(rules, InstantRules if self.is_instant else RoundRules)
        self.read_bet = msgspec.json.Decoder[Bet](types[0]).decode
        self.read_move = msgspec.json.Decoder(Any if self.is_instant else types[2]).decode
        self.read_outcomes = msgspec.json.Decoder(list[types[1]] if self.is_instant else Any).decode  # type: ignore[valid-type]

    def admit(self, bet: Bet, limits: Limits, terms: Terms) -> int:
        """The stake of a bet that may be played."""
        self.rules.check_stakes(bet, limits)
        self.check(bet, terms)
        return self.rules.cost(bet)

    def check(self, bet: Bet, terms: Terms) -> None:
        rules = self.rules
        rules.check(bet, terms)
        if rules.most_it_pays(bet, terms) > terms.max_payout_cents and not terms.cuts_wins:
            message = f"could win more than the payout cap of {format_cents(terms.max_payout_cents)}"
            raise invalid(rules.stake_field, message, "PAYOUT_CAP_EXCEEDED")

    def draw(self, bet: Bet, chance: Chance) -> Any:
        """An instant bet's outcome."""
        rules: Any = self.rules
        return rules.draw(bet, chance)

    def payouts(self, bet: Bet, outcomes: Sequence[Shown], terms: Terms) -> list[int]:
        """For a run of one instant bet. Each different outcome is worked out once, however large the bet."""
        rules: Any = self.rules
        by_outcome = {outcome: rules.payout(bet, outcome, terms) for outcome in set(outcomes)}
        return [by_outcome[outcome] for outcome in outcomes]

    def begin(self, bet: Bet, terms: Terms, chance: Chance) -> Replay[Shown]:
        rules: Any = self.rules
        if self.is_instant:
            return InstantReplay(rules, bet, terms, rules.draw(bet, chance))
        return RoundReplay(rules, bet, terms, chance)


def _type_arguments(rules: object, base: type) -> tuple[Any, ...]:
    """The types that the rules' class gave its base, so that an author states them once."""
    for kind in type(rules).__mro__:
        for parent in vars(kind).get("__orig_bases__", ()):
            if get_origin(parent) is base:
                return get_args(parent)
    raise SetupError(f"{type(rules).__name__} must give {base.__name__} its types, in square brackets.")

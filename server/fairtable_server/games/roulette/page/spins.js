// Past spins: their rows in the history, and their verification.

import { draw } from "../fair.js";
import { describe, gain, when } from "../history.js";
import { formatAmount, formatCents, toCents } from "../money.js";
import { check, verify } from "../verdict.js";
import { seenSpins, spinName } from "./session.js";
import { toChips } from "./slip.js";
import { POCKETS, numberBadge } from "./wheel.js";

const BETS_NAMED = 4;

const positionName = (betType) => [betType].flat().join("-");

export function spinCells({ bets, stake, payout, winningNumber, time }) {
  const named = bets
    .slice(0, BETS_NAMED)
    .map((bet) => positionName(bet.betType))
    .join(", ");
  const more = bets.length > BETS_NAMED ? ` and ${bets.length - BETS_NAMED} more` : "";
  return [
    numberBadge(winningNumber),
    describe(`${formatAmount(stake)} on ${named}${more}`, when(time)),
    gain(toCents(payout) - toCents(stake)),
  ];
}

export function verifySpin(reference, spin, { positions }) {
  const seen = seenSpins.of(spinName(reference, spin.proof.nonce));
  return verify(spin.proof, seen, async () => {
    const [pocket] = await draw(spin.proof, POCKETS, 1);
    // A session's spins may also come from the API, which takes positions that this table does not show.
    const winners = positions.filter(({ pockets }) => pockets.includes(pocket));
    const coefficients = new Map(winners.map(({ betType, coefficient }) => [positionName(betType), coefficient]));
    const dueCents = toChips(spin.bets).reduce(
      (sum, { on, cents }) => sum + cents * (coefficients.get(positionName(on)) ?? 0),
      0,
    );
    return [
      check(
        pocket === spin.winningNumber && pocket === (seen.winningNumber ?? pocket),
        `The seeds give ${pocket}, the number that you saw.`,
        `The seeds give ${pocket}, which is not the number that you were shown.`,
      ),
      check(
        dueCents === toCents(spin.payout),
        `Your bets return ${formatCents(dueCents)} on it, as paid.`,
        `Your bets return ${formatCents(dueCents)} on it, but the spin paid ${formatAmount(spin.payout)}.`,
      ),
    ];
  });
}

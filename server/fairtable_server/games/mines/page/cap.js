// How far a stake can climb before the payout cap ends its round.

import { toCents } from "../money.js";
import { TILES } from "./board.js";

/** The most gems that a round can find. With 0, the server refuses to start it. `terms` are as in a round. */
export function mostGems(stakeCents, mineCount, { maxPayout, returnToPlayer }) {
  let above = BigInt(stakeCents) * BigInt(returnToPlayer.numerator);
  let below = BigInt(returnToPlayer.denominator);
  for (let gems = 0; gems < TILES - mineCount; gems++) {
    above *= BigInt(TILES - gems);
    below *= BigInt(TILES - mineCount - gems);
    if (above / below > BigInt(toCents(maxPayout))) return gems;
  }
  return TILES - mineCount;
}

// Shows a round, or the table between rounds.

import { byId, plural } from "../dom.js";
import { formatAmount, parseCents, toAmount, toCents } from "../money.js";
import { announce } from "../page.js";
import { TILES, formatMultiplier, gemCount, showBoard, showLadder } from "./board.js";
import { mostGems } from "./cap.js";

export const OVER_THE_CAP = "Even one gem would pay more than a round can. Lower the stake, or choose fewer mines.";

/** The terms of the next round. */
export const termsOf = ({ limits, returnToPlayer }) => ({ maxPayout: limits.maxPayout, returnToPlayer });

function typedStakeOrNothing() {
  try {
    return parseCents(byId("stake").value, "stake");
  } catch {
    return 0;
  }
}

function call(round, rungs) {
  if (!round) return [rungs ? "Place a bet, then look for gems." : OVER_THE_CAP, ""];
  if (round.state === "lost") return [`A mine. You lose ${formatAmount(round.betAmount)}.`, "bad"];
  if (round.state === "refunded") return ["The round was left idle, so your stake went back.", ""];
  if (round.state === "cashed_out") {
    const won = `You win ${formatAmount(round.payout)}${round.pending ? ". It is on its way to your wallet." : "!"}`;
    const capped = gemCount(round) >= rungs && gemCount(round) < TILES - round.mineCount;
    return [capped ? `${won} The round ends here, since another gem would pay more than a round can.` : won, "good"];
  }
  return [round.revealed.length ? `${plural(gemCount(round), "gem")}. Go on, or cash out?` : "Pick a tile.", ""];
}

export function showRound(round, paytable) {
  const isOpen = round?.state === "open";
  if (isOpen) {
    byId("stake").value = toAmount(toCents(round.betAmount));
    byId("mine-count").value = round.mineCount;
  }
  const mineCount = round?.mineCount ?? Number(byId("mine-count").value);
  const rungs = round
    ? mostGems(toCents(round.betAmount), mineCount, round.terms)
    : mostGems(typedStakeOrNothing(), mineCount, termsOf(paytable));
  const multipliers = paytable.ladders.find((ladder) => ladder.mineCount === mineCount).multipliers.slice(0, rungs);
  const gems = round ? gemCount(round) : 0;
  const goesOn = (isOpen || !round) && gems < rungs;
  showBoard(round);
  showLadder(multipliers, gems);

  announce(...call(round, rungs));
  byId("multiplier").textContent = gems && round.state !== "lost" ? formatMultiplier(round.multiplier) : "–";
  byId("next-multiplier").textContent = goesOn ? formatMultiplier(multipliers[gems]) : "–";
  byId("odds").textContent = goesOn ? `${Math.floor((100 * (TILES - mineCount - gems)) / (TILES - gems))}%` : "–";
  byId("order").disabled = byId("start").hidden = isOpen;
  Object.assign(byId("cash-out"), {
    hidden: !isOpen,
    disabled: gems === 0,
    textContent: isOpen && gems ? `Cash out ${formatAmount(round.potentialPayout)}` : "Cash out",
  });
}

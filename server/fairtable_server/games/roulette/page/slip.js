// The chips put down for the next spin. A slip is a list of steps, each a list of chips, so that a step can be undone.

import { formatAmount, formatCents, toAmount, toCents } from "../money.js";
import { Problem } from "../page.js";

export const totalCents = (slip) => slip.flat().reduce((sum, { cents }) => sum + cents, 0);

export function stakesOf(slip) {
  const stakes = new Map();
  for (const { on, cents } of slip.flat()) stakes.set(on, (stakes.get(on) ?? 0) + cents);
  return stakes;
}

export const toBets = (slip) =>
  [...stakesOf(slip)].map(([betType, cents]) => ({ betType, betAmount: toAmount(cents) }));
export const toChips = (bets) => bets.map(({ betType, betAmount }) => ({ on: betType, cents: toCents(betAmount) }));

export function withStep(slip, chips, balanceCents, { limits, maxBets }) {
  const longer = [...slip, chips];
  const stakes = stakesOf(longer);
  if (totalCents(longer) > balanceCents)
    throw new Problem(`You have only ${formatCents(balanceCents - totalCents(slip))} left to put down.`);
  if (Math.max(...stakes.values()) > toCents(limits.maxStake))
    throw new Problem(`One position takes at most ${formatAmount(limits.maxStake)}.`);
  if (stakes.size > maxBets) throw new Problem(`A spin takes at most ${maxBets} bets.`);
  return longer;
}

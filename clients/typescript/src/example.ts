// Plays each game once against a demo server: node dist/example.js [http://localhost:50051]
import { randomUUID } from "node:crypto";

import { bearer, connect, refusal } from "./client.js";
import { Direction } from "./gen/fairtable/dice/v1/dice_pb.js";
import { TileResult } from "./gen/fairtable/mines/v1/mines_pb.js";
import { GameMode, Group, Parity } from "./gen/fairtable/roulette/v1/roulette_pb.js";

const { demo, roulette, mines, dice, videoPoker, poker } = connect(process.argv[2]);

function decimal(hundredths: bigint): string {
  return `${hundredths / 100n}.${String(hundredths % 100n).padStart(2, "0")}`;
}

async function playRoulette() {
  const { sessionId } = await roulette.createSession({ gameMode: GameMode.TESTING, balanceCents: 100_00n });
  const session = bearer(sessionId);
  const onEven = { betAmountCents: 5_00n, betType: { case: "parity", value: Parity.EVEN } } as const;
  const onZero = { betAmountCents: 50n, betType: { case: "number", value: 0 } } as const;
  const onRed = { betAmountCents: 1_00n, betType: { case: "group", value: Group.RED } } as const;
  const onSplit = { betAmountCents: 1_00n, betType: { case: "numbers" as const, value: { numbers: [17, 20] } } };

  const spin = await roulette.spin({ bets: [onEven, onZero, onRed, onSplit] }, session);
  console.log(`roulette: ${spin.winningNumber} pays ${decimal(spin.winSumCents)}`);

  async function* threeSpins() {
    for (let count = 0; count < 3; count++) yield { bets: [onEven], requestId: randomUUID() };
  }
  for await (const { result, error } of roulette.streamSpins(threeSpins(), session)) {
    console.log(`roulette: streamed ${result ? result.winningNumber : error?.message}`);
  }

  try {
    await roulette.spin({ bets: [{ ...onEven, betAmountCents: 5000_00n }] }, session);
  } catch (error) {
    if (refusal(error)?.reason !== "INSUFFICIENT_FUNDS") throw error;
    console.log("roulette: 5000.00 is more than the balance");
  }

  const { endBalanceCents } = await roulette.endSession({}, session);
  console.log(`roulette: ended with ${decimal(endBalanceCents)}`);
}

async function playMines() {
  const { token } = await demo.createGuest({ balanceCents: 100_00n });
  const { roundId } = await mines.startRound({ token, betAmountCents: 5_00n, mineCount: 3 });
  const tile = await mines.revealTile({ roundId, tileIndex: 0 });
  if (tile.result === TileResult.MINE) {
    console.log(`mines: ended on a mine, among ${tile.minePositions.join(", ")}`);
  } else {
    const { payoutCents } = await mines.cashOut({ roundId });
    console.log(`mines: ended with a payout of ${decimal(payoutCents)}`);
  }
}

async function playDice() {
  const { token } = await demo.createGuest({ balanceCents: 100_00n });
  const bet = { betAmountCents: 5_00n, targetHundredths: 50_00n, direction: Direction.UNDER };
  const { rollHundredths, payoutCents } = await dice.roll(bet, bearer(token));
  console.log(`dice: ended with a roll of ${decimal(rollHundredths)}, which pays ${decimal(payoutCents)}`);
}

async function playVideoPoker() {
  const { token } = await demo.createGuest({ balanceCents: 100_00n });
  const { roundId, dealtCardIds } = await videoPoker.deal({ betAmountCents: 1_00n }, bearer(token));
  const { hand, payoutCents = 0n } = await videoPoker.draw({ roundId, cardIdsToExchange: dealtCardIds.slice(2) });
  console.log(`video-poker: ended with ${hand}, which pays ${decimal(payoutCents)}`);
}

async function playPoker() {
  const signUp = (name: string) =>
    poker.createUser({ name: `${name}-${randomUUID().slice(0, 8)}`, email: `${name}@example.com` });
  const [ada, grace] = await Promise.all([signUp("ada"), signUp("grace")]);
  const { gameUrlsafeKey } = await poker.newGame({ playerOne: ada.name, playerTwo: grace.name }, bearer(ada.token));
  for (const { name: player, token } of [ada, grace]) {
    const { cards } = await poker.getUserHand({ player, gameUrlsafeKey }, bearer(token));
    const cardIdsToExchange = cards.slice(0, 2).map((card) => card.cardId);
    await poker.makeMove({ player, gameUrlsafeKey, cardIdsToExchange }, bearer(token));
  }
  const game = await poker.getGame({ player: ada.name, gameUrlsafeKey }, bearer(ada.token));
  console.log(`poker: ended with ${game.playerOneHandRank} against ${game.playerTwoHandRank}: ${game.winner || "a tie"}`);
}

await playRoulette();
await playMines();
await playDice();
await playVideoPoker();
await playPoker();

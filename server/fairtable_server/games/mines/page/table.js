// Plays Mines. The server holds the round, so after every change the page reads it back.

import { Refusal, ask, courier } from "../api.js";
import { byId, onSinglePress } from "../dom.js";
import { tabSlot } from "../memory.js";
import { formatAmount, formatCents, parseCents, toAmount, toCents } from "../money.js";
import { Problem, act, announce, basePath, isBusy, isDemo, linkParameters, setAddress, showProblem } from "../page.js";
import { showBalance, tellPlatform } from "../purse.js";
import { clientSeed, showCommitment } from "../seeds.js";
import { newGuest, onWalletPasted, openWallet, readWallet } from "../wallet.js";
import { focusBoard, layBoard } from "./board.js";
import { mostGems } from "./cap.js";
import { roundHistory, seenRounds } from "./rounds.js";
import { OVER_THE_CAP, showRound, termsOf } from "./view.js";

const NONCE = 1;
const PENDING_POLL_MS = 2000;

// The token stays in the address, where a reload finds it without storage, but in the part that is never sent.
const launchToken = linkParameters(location.search).get("token") ?? linkParameters().get("token");
if (launchToken !== null) setAddress(`${basePath}/mines#token=${encodeURIComponent(launchToken)}`);

const keepBoard = ({ minePositions }, roundId) => minePositions && seenRounds.add(roundId, { minePositions });
const changes = courier(tabSlot("mines.request"), {
  start: ({ roundId }, seen) => seenRounds.add(roundId, seen),
  play: keepBoard,
});

let token, paytable, showHistory, standing, round, balanceCents, pendingTimer;

function setBalance(amount) {
  if (balanceCents !== toCents(amount)) tellPlatform(toCents(amount));
  balanceCents = toCents(amount);
  showBalance(balanceCents);
}

function setRound(shown) {
  round = shown;
  showRound(round, paytable);
  if (round?.state === "open") showCommitment(round.proof.serverSeedHash);
  clearTimeout(pendingTimer);
  if (round?.pending) pendingTimer = setTimeout(awaitCredit, PENDING_POLL_MS);
}

function awaitCredit() {
  if (isBusy()) pendingTimer = setTimeout(awaitCredit, PENDING_POLL_MS);
  else act(() => follow(round.roundId));
}

async function readStanding() {
  standing = await readWallet(token);
  setBalance(standing.balance);
  const { minStake, maxStake, maxPayout } = standing.limits;
  byId("limits").textContent =
    `Stakes ${formatAmount(minStake)} to ${formatAmount(maxStake)}. A round pays up to ${formatAmount(maxPayout)}.`;
  byId("new-guest").hidden =
    !isDemo || launchToken !== null || Boolean(standing.round) || balanceCents >= toCents(minStake);
  if (standing.round) setRound(standing.round);
  else showCommitment(standing.nextServerSeedHash);
  return showHistory();
}

/** Reads by the round's id, which goes on working if the wallet token expires mid-round. */
async function follow(roundId) {
  setRound(await ask({ method: "POST", path: "/round/state", body: { roundId } }));
  if (round.state === "open") return;
  if (!round.pending && round.state === "cashed_out") setBalance(round.balance);
  try {
    await readStanding();
  } catch (error) {
    // The call on the table already says that the wallet is behind.
    if (!round.pending || !(error instanceof Refusal)) throw error;
  }
}

const typedStake = () => parseCents(byId("stake").value, "stake");
const stakeRange = () => [toCents(standing.limits.minStake), toCents(standing.limits.maxStake)];

async function start() {
  const stakeCents = typedStake();
  const [least, most] = stakeRange();
  if (stakeCents < least || stakeCents > most)
    throw new Problem(`The stake must be ${formatCents(least)} to ${formatCents(most)}.`);
  // The wallet may have been topped up since, and a failed read may have left the last round's commitment.
  if (stakeCents > balanceCents || standing.nextServerSeedHash === round?.proof.serverSeedHash) await readStanding();
  if (stakeCents > balanceCents) throw new Problem(`Your balance is only ${formatCents(balanceCents)}.`);
  const order = {
    mineCount: Number(byId("mine-count").value),
    clientSeed: clientSeed(),
    serverSeedHash: standing.nextServerSeedHash,
  };
  if (!mostGems(stakeCents, order.mineCount, termsOf(paytable))) throw new Problem(OVER_THE_CAP);
  const request = { method: "POST", path: "/round/start", body: { token, betAmount: toAmount(stakeCents), ...order } };
  try {
    const started = await changes.send("start", request, { ...order, nonce: NONCE });
    setBalance(started.newBalance);
    await follow(started.roundId);
    focusBoard();
  } catch (error) {
    if (["ROUND_ALREADY_OPEN", "SEED_CHANGED", "INSUFFICIENT_FUNDS"].includes(error.reason)) await readStanding();
    throw error;
  }
}

async function play(path, fields) {
  const { roundId } = round;
  try {
    await changes.send("play", { method: "POST", path, body: { roundId, ...fields } }, roundId);
  } finally {
    await follow(roundId);
    if (round.state !== "open") byId("start").focus({ preventScroll: true });
  }
}

function scaleStake(scale) {
  const [least, most] = stakeRange();
  byId("stake").value = toAmount(Math.max(least, Math.min(scale(typedStake()), most, balanceCents)));
  showOrder();
}

/** The ladder is that of the stake and mines now chosen. */
const showOrder = () => round?.pending || setRound(null);

async function sitDown() {
  const resumed = await changes.resume().catch((error) => showProblem(error.message));
  paytable = await ask({ path: "/mines/paytable" });
  setRound(null);
  token = launchToken ?? (await openWallet())?.token;
  byId("wallet-form").hidden = token !== undefined;
  if (token === undefined) return;
  showHistory = roundHistory(token);
  try {
    const [last] = await readStanding();
    if (!round && last && (resumed || last.pending)) setRound(last);
    byId("controls").hidden = false;
  } catch (error) {
    if (error.reason !== "INVALID_TOKEN") throw error;
    announce("This link's token is wrong or has expired. Open the game again from your casino.", "bad");
  }
}

layBoard((tileIndex) => act(() => play("/round/reveal", { tileIndex })));
onSinglePress(byId("start"), () => act(start));
onSinglePress(byId("cash-out"), () => act(() => play("/round/cashout")));
onSinglePress(byId("new-guest"), () => act(() => newGuest().then(sitDown)));
byId("stake").addEventListener("keydown", (event) => event.key === "Enter" && !event.repeat && act(start));
byId("halve").addEventListener("click", () => act(() => scaleStake((cents) => Math.floor(cents / 2))));
byId("double").addEventListener("click", () => act(() => scaleStake((cents) => cents * 2)));
byId("stake").addEventListener("input", showOrder);
byId("mine-count").addEventListener("change", showOrder);
onWalletPasted(sitDown);
act(sitDown);

// Plays roulette.

import { ask } from "../api.js";
import { byId, onSinglePress } from "../dom.js";
import { PAGE_SIZE, historyList } from "../history.js";
import { formatAmount, formatCents, toCents } from "../money.js";
import { Problem, act, announce, showProblem } from "../page.js";
import { showBalance } from "../purse.js";
import { clientSeed, showCommitment } from "../seeds.js";
import { requireWebCrypto } from "../verdict.js";
import { openCashier, showCashier } from "./cashier.js";
import { buildLayout, fillRack, hasSpot, markWinners, showStakes } from "./layout.js";
import {
  endSession,
  listSpins,
  readSession,
  resume,
  rotateSeed,
  savedRequest,
  savedSession,
  sendSpin,
} from "./session.js";
import { stakesOf, toBets, toChips, totalCents, withStep } from "./slip.js";
import { spinCells, verifySpin } from "./spins.js";
import { buildWheel, colourOf, numberBadge, restOn, spinTo } from "./wheel.js";

let paytable, session, lastSpin;
let slip = [];

const isLive = () => Boolean(session) && !session.result;

const showHistory = historyList({
  async load(pageToken) {
    const page = await listSpins(session, { pageSize: PAGE_SIZE, pageToken });
    return [page.spins, page.nextPageToken];
  },
  cells: spinCells,
  async verify(spin) {
    requireWebCrypto();
    const serverSeed = spin.proof.serverSeed ?? (await revealSeed(spin.proof.serverSeedHash));
    await verifySpin(session.reference, { ...spin, proof: { ...spin.proof, serverSeed } }, paytable);
  },
});

async function revealSeed(hash) {
  if (isLive() && hash === session.serverSeedHash) {
    const { revealedServerSeed } = await rotateSeed(session);
    await refresh();
    return revealedServerSeed;
  }
}

function setSlip(steps) {
  slip = steps;
  showStakes(stakesOf(slip));
  byId("staked").textContent = formatCents(totalCents(slip));
  byId("repeat").disabled = !lastSpin?.bets.every(({ betType }) => hasSpot(betType));
  if (isLive()) showBalance(toCents(session.balance) - totalCents(slip));
}

function place(chips) {
  setSlip(withStep(slip, chips, toCents(session.balance), paytable));
  markWinners(null);
  announce("Place your bets.");
}

async function refresh() {
  session = await readSession();
  const spins = session ? await showHistory() : [];
  [lastSpin] = spins;
  if (lastSpin) restOn(lastSpin.winningNumber);
  byId("recent").replaceChildren(...spins.map((spin) => numberBadge(spin.winningNumber, "li")));
  setSlip(isLive() && totalCents(slip) <= toCents(session.balance) ? slip : []);

  const result = session?.result;
  if (result) {
    const pending = result.pending ? " It is on its way to your wallet." : "";
    announce(
      `You came with ${formatAmount(result.startBalance)} and left with ${formatAmount(result.endBalance)}.${pending}`,
    );
  }
  byId("receipt").value = result?.receipt ?? "";
  byId("receipt-entry").hidden = !result?.receipt;
  byId("seat").hidden = byId("purse").hidden = !isLive();
  byId("cashier").hidden = isLive();
  if (isLive()) showCommitment(session.serverSeedHash);
  else await showCashier();
}

function showOutcome({ winningNumber, winSum }) {
  const won = toCents(winSum) > 0;
  markWinners(winningNumber);
  announce(
    `${winningNumber}, ${colourOf(winningNumber)}. ${won ? `Your bets return ${formatAmount(winSum)}!` : "No win this time."}`,
    won ? "good" : "",
  );
}

async function spin() {
  if (!slip.length) throw new Problem("Put a chip on the table first.");
  announce("No more bets.");
  try {
    const outcome = await sendSpin(session, toBets(slip), clientSeed());
    await spinTo(outcome.winningNumber);
    slip = [];
    showOutcome(outcome);
  } catch (error) {
    announce("Place your bets.");
    throw error;
  } finally {
    await refresh();
  }
}

async function sitDown() {
  announce("Place your bets.");
  markWinners(null);
  await refresh();
  if (!session) announce("");
}

buildWheel();
buildLayout((chip) => act(() => place([chip])));
openCashier(sitDown);
byId("undo").addEventListener("click", () => act(() => setSlip(slip.slice(0, -1))));
byId("clear").addEventListener("click", () => act(() => setSlip([])));
onSinglePress(byId("repeat"), () => act(() => place(toChips(lastSpin.bets))));
onSinglePress(byId("spin"), () => act(spin));
onSinglePress(byId("end"), () => act(() => endSession(session).finally(refresh)));
// Another tab may have spun, verified or cashed out.
addEventListener("storage", ({ key, newValue }) => {
  if (key === savedSession.key || (key === savedRequest.key && newValue === null)) act(refresh);
});

act(async () => {
  paytable = await ask({ path: "/roulette/paytable?positions=true" });
  fillRack(toCents(paytable.limits.minStake), toCents(paytable.limits.maxStake));
  const resumed = await resume().catch((error) => showProblem(error.message));
  await sitDown();
  if (resumed?.kind === "spin") showOutcome(resumed.reply);
});

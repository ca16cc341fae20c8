import { ask, courier } from "../api.js";
import { byId, onSubmit } from "../dom.js";
import { tabSlot } from "../memory.js";
import { formatAmount, parseCents, toAmount, toCents } from "../money.js";
import { act, announce } from "../page.js";
import { showBalance } from "../purse.js";
import { clientSeed, showCommitment } from "../seeds.js";
import { onWalletPasted, openWallet } from "../wallet.js";

const bets = courier(tabSlot("limbo-bet"));
let token;

async function refresh() {
  token = (await openWallet())?.token;
  byId("wallet-form").hidden = Boolean(token);
  byId("bet").hidden = !token;
  if (!token) return;
  const next = await ask({ method: "POST", path: "/limbo/current", body: { token } });
  showBalance(toCents(next.balance));
  showCommitment(next.serverSeedHash);
}

function show({ multiplier, won, payout }) {
  announce(`${formatAmount(multiplier)}×. ${won ? `You win ${formatAmount(payout)}.` : "You lose."}`, won ? "good" : "bad");
}

onSubmit(byId("bet"), ({ stake, target }) =>
  act(async () => {
    const betAmount = toAmount(parseCents(stake, "The stake"));
    const body = { token, betAmount, target: toAmount(parseCents(target, "The target")), clientSeed: clientSeed() };
    show(await bets.send("play", { method: "POST", path: "/limbo/play", body }));
    await refresh();
  }),
);
onWalletPasted(refresh);
act(async () => {
  try {
    const cutShort = await bets.resume();
    if (cutShort) show(cutShort.reply);
  } finally {
    await refresh();
  }
});

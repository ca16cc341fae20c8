// The betting layout and the rack of chips.

import { moveByArrows } from "../arrows.js";
import { byId, html } from "../dom.js";
import { formatCents } from "../money.js";
import { POCKETS, colourOf } from "./wheel.js";

const WORTHS_CENTS = [1_00, 5_00, 25_00, 100_00, 500_00];
const FIRST_CHOICE_CENTS = 5_00;
const spots = new Map();
let chosenCents;

const worthOf = (cents) => WORTHS_CENTS.findLast((worth) => worth <= cents) ?? 0;
const chipLabel = (cents) =>
  cents >= 1000_00 ? `${Math.floor(cents / 100_00) / 10}k` : formatCents(cents).replace(/\.00$/, "").replace(/^0/, "");
const chip = (tag, cents) => html(tag, { class: "chip", "data-worth": worthOf(cents) }, chipLabel(cents));

/** `onPlace({ on, cents })` is called for each chip put down. */
export function buildLayout(onPlace) {
  for (const on of [...Array(POCKETS).keys(), "odd", "even"]) {
    const spot = html("button", { class: "spot", "data-bet": on, click: () => onPlace({ on, cents: chosenCents }) });
    if (typeof on === "number") {
      spot.classList.add(colourOf(on));
      spot.style.setProperty("--row", 3 - ((on + 2) % 3));
      spot.style.setProperty("--column", 1 + Math.ceil(on / 3));
    }
    spots.set(on, spot);
  }
  byId("layout").append(...spots.values());
  moveByArrows([...spots.values()]);
}

export function fillRack(leastCents, mostCents) {
  const worths = [leastCents, ...WORTHS_CENTS.filter((cents) => leastCents < cents && cents <= mostCents)];
  const chips = worths.map((cents) =>
    Object.assign(chip("button", cents), { ariaLabel: `Chip of ${formatCents(cents)}`, onclick: () => choose(cents) }),
  );
  function choose(cents) {
    chosenCents = cents;
    chips.forEach((button, index) => (button.ariaPressed = String(worths[index] === cents)));
  }
  byId("rack").replaceChildren(...chips);
  choose(worths.includes(FIRST_CHOICE_CENTS) ? FIRST_CHOICE_CENTS : leastCents);
}

export function showStakes(stakes) {
  for (const [on, spot] of spots) {
    const cents = stakes.get(on);
    spot.replaceChildren(on, cents ? chip("span", cents) : "");
    spot.ariaLabel = cents ? `${on}, ${formatCents(cents)} staked` : on;
  }
}

export const hasSpot = (on) => spots.has(on);

const wins = (on, number) => on === number || (number > 0 && on === (number % 2 ? "odd" : "even"));

export function markWinners(number) {
  for (const [on, spot] of spots) spot.classList.toggle("won", wins(on, number));
}

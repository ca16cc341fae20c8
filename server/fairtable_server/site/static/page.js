// What every page has: its settings, its link's parameters, and one action at a time.

import { byId } from "./dom.js";

const root = document.documentElement;
const PROBLEM_SHOWN_MS = 10_000;
let problemTimer;

export const isDemo = "demo" in root.dataset;
export const isFramed = window.parent !== window;
// The path of PUBLIC_URL, which stands before every address on the server.
export const basePath = root.dataset.basePath;
export const setAddress = (address) => history.replaceState(history.state, "", address);
export const isBusy = () => root.ariaBusy === "true";

/** Those of the fragment, or of the given query. A + in a token is no space: base64 is often put in a link as it is. */
export const linkParameters = (part = location.hash) =>
  new URLSearchParams(part.slice(1).replace(/(^|&)token=[^&]*/g, (pair) => pair.replaceAll("+", "%2B")));

root.classList.toggle("framed", isFramed);
byId("not-started").remove();
// A link to the page that is already open changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.reload());

/** The line on the felt. Its tone is "good", "bad" or none. */
export const announce = (text, tone = "") =>
  Object.assign(byId("call"), { textContent: text, className: `call ${tone}` });

export function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => (byId("problem").hidden = true), PROBLEM_SHOWN_MS);
}

/** Runs the action unless another is under way, and shows what goes wrong. */
export async function act(action) {
  if (isBusy()) return;
  root.ariaBusy = "true";
  showProblem("");
  try {
    await action();
  } catch (error) {
    showProblem(error.message);
    if (!(error instanceof Problem)) throw error;
  } finally {
    root.ariaBusy = "false";
  }
}

/** Something to tell the player, as opposed to a fault in the page. */
export class Problem extends Error {}

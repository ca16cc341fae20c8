// Calls to the server. Each is repeated until it is answered, and one that changes something is saved first.

import { byId } from "./dom.js";
import { Problem, basePath } from "./page.js";
import { randomHex } from "./random.js";

const TIMEOUT_MS = 15_000;
const RETRY_DELAYS_MS = [300, 1000, 2000, 4000];
// The server remembers a request id for a day. Sent later than that, a request could be played again.
const RESEND_WITHIN_MS = 23 * 3600_000;

// The server's messages for these are written for programmers.
const PLAIN_WORDS = {
  INVALID_TOKEN: "Your wallet token is wrong or has expired. Open the game again, or sign in with a new one.",
  NO_SESSION: "The server does not know this session. Start a new one.",
  ROUND_ALREADY_OPEN: "You already have a round open. Here it is.",
  SEED_CHANGED: "You have played in another window, so the commitment has changed. Nothing was bet; try again.",
  TOKEN_ALREADY_USED: "This token has been used already. Each one opens a single session.",
  TOKEN_BAD_SIGNATURE: "This token was not issued for this casino.",
};

export class Refusal extends Problem {
  constructor({ code, reason, message }) {
    super(PLAIN_WORDS[reason] ?? message);
    Object.assign(this, { code, reason });
  }
}

async function attempt({ method = "GET", path, query, body, bearer, id }) {
  if (bearer && !/^[ -~]+$/.test(bearer)) throw new Problem("That is not a token. Check what you pasted.");
  const headers = {
    ...(body && { "content-type": "application/json" }),
    ...(bearer && { authorization: `Bearer ${bearer}` }),
    ...(id && { "idempotency-key": id }),
  };
  try {
    const response = await fetch(basePath + (query ? `${path}?${new URLSearchParams(query)}` : path), {
      method,
      headers,
      body: JSON.stringify(body),
      credentials: "omit",
      // Under the page's own policy, no-referrer, Firefox and Safari would send `Origin: null`.
      referrerPolicy: "origin",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply = await response.json();
    return response.ok ? { reply } : { error: reply.error };
  } catch {
    return {};
  }
}

/** A busy server's "no" says that this attempt did nothing, but not whether an earlier one did. */
function isFinal(error, mayHaveLanded) {
  if (error?.code === 429 || error?.reason === "WALLET_UNAVAILABLE") return !mayHaveLanded;
  return error?.code < 500 && error.code !== 408;
}

/** Gives the reply or throws the Refusal. */
export async function ask(request, isResend = false) {
  try {
    for (let failures = 0; ; failures++) {
      const { reply, error } = await attempt(request);
      if (reply) return reply;
      if (isFinal(error, isResend || failures > 0)) throw new Refusal(error);
      byId("connection").hidden = false;
      await new Promise((wake) => setTimeout(wake, RETRY_DELAYS_MS[failures] ?? RETRY_DELAYS_MS.at(-1)));
    }
  } finally {
    byId("connection").hidden = true;
  }
}

/**
 * Sends changes exactly once, keeping the one in flight in `slot`.
 * `keepers[kind](reply, note)` saves what must not be lost of a reply, before the request is forgotten.
 */
export function courier(slot, keepers = {}) {
  async function deliver(saved, isResend) {
    try {
      const reply = await ask(saved.request, isResend);
      keepers[saved.kind]?.(reply, saved.note);
      return reply;
    } finally {
      if (slot.get()?.request.id === saved.request.id) slot.clear();
    }
  }

  return {
    send(kind, request, note) {
      const saved = { kind, note, time: Date.now(), request: { ...request, id: randomHex(16) } };
      slot.set(saved);
      return deliver(saved, false);
    },

    /** Finishes what a reload cut short. Gives its kind and reply, if there was anything. */
    async resume() {
      const saved = slot.get();
      if (!saved || Date.now() - saved.time > RESEND_WITHIN_MS) return slot.clear();
      return { kind: saved.kind, reply: await deliver(saved, true) };
    },
  };
}

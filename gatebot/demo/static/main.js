import { changedState } from "./api.js";
import { showCommands } from "./composer.js";
import { showDecisions } from "./decisions.js";
import { byId } from "./dom.js";
import { showMessages } from "./history.js";
import { holdAtTop } from "./scrolling.js";
import "./views.js";

const REFRESH_MS = 150;
const RETRY_MS = 2000;

function show(state) {
  if (state.has_tour && byId("welcome").hidden) {
    byId("welcome").hidden = false;
    const cards = state.messages.filter(({ buttons }) => buttons.length);
    if (cards.length <= 1 && !state.messages.some(({ own }) => own)) holdAtTop();
  }
  showMessages(state.messages);
  showCommands(state.commands);
  showDecisions(state.decisions);
  byId("packets-dir").textContent = state.packets_dir;
}

function showConnection(connected) {
  byId("status").textContent = connected ? "demo, not Telegram" : "the demo has stopped";
}

async function refresh(version) {
  const state = await changedState(version).catch((error) => error);
  const connected = !(state instanceof Error);
  showConnection(connected);
  if (connected && state) show(state);
  setTimeout(refresh, connected ? REFRESH_MS : RETRY_MS, state?.version ?? version);
}

refresh("");

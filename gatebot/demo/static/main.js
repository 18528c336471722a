import { changedState } from "./api.js";
import { showCommands } from "./composer.js";
import { showDecisions } from "./decisions.js";
import { byId } from "./dom.js";
import { showMessages } from "./history.js";
import { showGuide } from "./views.js";

const REFRESH_MS = 150;
const RETRY_MS = 2000;

function show(state) {
  showGuide(state.guide);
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

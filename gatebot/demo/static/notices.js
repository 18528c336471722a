import { byId } from "./dom.js";

const TOAST_MS = 3000;
let toastTimer;
let focusedBefore;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

export function showAlert(text) {
  focusedBefore = document.activeElement;
  byId("alert-text").textContent = text;
  byId("alert").hidden = false;
  byId("alert-ok").focus();
}

byId("alert-ok").onclick = () => {
  byId("alert").hidden = true;
  // The bot may have edited the message meanwhile.
  if (focusedBefore.isConnected) focusedBefore.focus();
  else byId("text").focus();
};

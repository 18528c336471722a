import { byId } from "./dom.js";

const TOAST_MS = 3000;
let toastTimer;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

export function showAlert(text) {
  byId("alert-text").textContent = text;
  byId("alert").hidden = false;
  byId("alert-ok").focus();
}

byId("alert-ok").onclick = () => (byId("alert").hidden = true);

// On a narrow screen the chat, the hints and the record take turns.
import { post } from "./api.js";
import { offerText, send } from "./composer.js";
import { byId } from "./dom.js";
import { toast } from "./notices.js";
import { follow, noteSeen } from "./scrolling.js";

const tabs = byId("views").querySelectorAll("button");

function showView(view) {
  document.body.dataset.view = view;
  for (const tab of tabs) tab.ariaPressed = tab.dataset.view === view;
  noteSeen();
}

async function tryHint({ step, text }) {
  showView("chat");
  follow();
  if (text) return offerText(text);
  tabs[0].focus();
  const { is_new: isNew } = await post("try", { step });
  if (isNew) return;
  toast("That card is in the chat already.");
  send("/pending");
}

for (const tab of tabs) tab.onclick = () => showView(tab.dataset.view);
for (const button of byId("hint").querySelectorAll("button")) {
  button.onclick = () => tryHint(button.dataset).catch((error) => toast(error.message));
}

// The guide and the hints. On a narrow screen the chat, the hints and the record take turns.
import { post } from "./api.js";
import { offerText, replyTo } from "./composer.js";
import { byId } from "./dom.js";
import { toast } from "./notices.js";
import { clearScreen, noteSeen, showCard, showEnd } from "./scrolling.js";

const tabs = byId("views").querySelectorAll("button");
const next = byId("next");

export function showGuide(guide) {
  byId("welcome").hidden = byId("guide").hidden = !guide;
  if (!guide) return;
  byId("guide-text").textContent = guide.text;
  next.hidden = !guide.next_step;
  next.dataset.step = guide.next_step;
  next.classList.toggle("due", guide.is_finished);
}

function showView(view) {
  document.body.dataset.view = view;
  for (const tab of tabs) tab.ariaPressed = tab.dataset.view === view;
  noteSeen();
}

async function bringCard(step) {
  replyTo(null);
  clearScreen();
  const { is_new: isNew } = await post("try", { step });
  if (isNew) return;
  toast("That card is in the chat already.");
  showCard(step);
}

async function tryHint({ step, text }) {
  showView("chat");
  if (text) {
    showEnd();
    offerText(text);
  } else {
    tabs[0].focus();
    await bringCard(step);
  }
}

for (const tab of tabs) tab.onclick = () => showView(tab.dataset.view);
for (const button of byId("hint").querySelectorAll("button")) {
  button.onclick = () => tryHint(button.dataset).catch((error) => toast(error.message));
}
next.onclick = async () => {
  next.disabled = true;
  await bringCard(next.dataset.step).catch((error) => toast(error.message));
  next.disabled = false;
};

import { post } from "./api.js";
import { byId, element } from "./dom.js";
import { toast } from "./notices.js";

const input = byId("text");
let replyTarget = null;

export function replyTo(message) {
  replyTarget = message;
  byId("replying").hidden = !message;
  byId("replying-author").textContent = message ? `Reply to ${message.author}` : "";
  byId("replying-excerpt").textContent = message?.excerpt ?? "";
  input.placeholder = message?.placeholder ?? "Message";
  if (message) input.focus();
}

export function dropReplyUnlessAmong(messages) {
  if (replyTarget && !messages.some(({ id }) => id === replyTarget.id)) replyTo(null);
}

export async function send(text, target = null) {
  try {
    await post("say", { text, reply_to: target?.id });
    return true;
  } catch (error) {
    toast(error.message);
    return false;
  }
}

export function showCommands(commands) {
  byId("menu").hidden = !commands.length;
  byId("commands").replaceChildren(...commands.map(commandRow));
}

function commandRow({ command, description }) {
  const onclick = () => {
    openMenu(false);
    send(`/${command}`);
  };
  return element("button", { onclick }, element("b", {}, `/${command}`), element("span", {}, description));
}

function openMenu(open) {
  byId("commands").hidden = !open;
  byId("menu").ariaExpanded = open;
}

async function sendTyped() {
  const [text, target] = [input.value.trim(), replyTarget];
  if (!text) return;
  input.value = "";
  replyTo(null);
  if (await send(text, target)) return;
  input.value ||= text;
  replyTo(target);
}

input.onkeydown = (event) => {
  if (event.key === "Escape") replyTo(null);
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  sendTyped();
};
byId("send").onclick = sendTyped;
byId("cancel-reply").onclick = () => replyTo(null);
byId("menu").onclick = () => openMenu(byId("commands").hidden);

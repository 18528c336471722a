import { post, upload } from "./api.js";
import { byId, element } from "./dom.js";
import { toast } from "./notices.js";

const input = byId("text");
let replyTarget = null;
let attached = null;

export function offerText(text) {
  replyTo(null);
  input.value = text;
  input.focus();
}

function attach(file) {
  attached = file;
  byId("attached").hidden = !file;
  byId("attached-name").textContent = file?.name ?? "";
  // Otherwise choosing the same file again is no change.
  byId("file").value = "";
  input.focus();
}

function sendFile(file, text, target) {
  const details = new URLSearchParams({ name: file.name, text });
  if (target) details.set("reply_to", target.id);
  return upload(`attach?${details}`, file);
}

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

export async function send(text, target = null, file = null) {
  try {
    if (file) await sendFile(file, text, target);
    else await post("say", { text, reply_to: target?.id });
    return true;
  } catch (error) {
    toast(error.message);
    return false;
  }
}

export function showCommands(commands) {
  byId("menu").hidden = !commands.length;
  // Rebuilding the rows would take the focus from one.
  if (byId("commands").childElementCount === commands.length) return;
  byId("commands").replaceChildren(...commands.map(commandRow));
}

function commandRow({ command, description }) {
  const onclick = () => {
    openMenu(false);
    byId("menu").focus();
    send(`/${command}`);
  };
  return element("button", { onclick }, element("b", {}, `/${command}`), element("span", {}, description));
}

function openMenu(open) {
  byId("commands").hidden = !open;
  byId("menu").ariaExpanded = open;
}

async function sendTyped() {
  const [text, target, file] = [input.value.trim(), replyTarget, attached];
  if (!text && !file) return;
  input.value = "";
  replyTo(null);
  attach(null);
  if (await send(text, target, file)) return;
  attach(file);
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
byId("cancel-reply").onclick = () => {
  replyTo(null);
  input.focus();
};
byId("attach").onclick = () => byId("file").click();
byId("file").onchange = (event) => attach(event.target.files[0] ?? attached);
byId("cancel-file").onclick = () => attach(null);
byId("menu").onclick = () => openMenu(byId("commands").hidden);

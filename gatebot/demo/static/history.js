import { dropReplyUnlessAmong, replyTo } from "./composer.js";
import { byId, element } from "./dom.js";
import { messageElement } from "./message.js";
import { keepingPlace, showEnd } from "./scrolling.js";

const shown = new Map();
let isFirstShowing = true;

// Only a message that changed is rebuilt, so that open quotes, focus and pictures stay as they are.
export function showMessages(messages) {
  const newest = messages.filter(({ id }) => !shown.has(id));
  const draw = () => {
    removeMissing(messages);
    messages.forEach(show);
  };
  dropReplyUnlessAmong(messages);
  const lastTurn = newest.findLast((message) => message.force_reply || message.own);
  if (lastTurn?.force_reply) replyTo(lastTurn);
  if (isFirstShowing) {
    draw();
    showEnd();
  } else {
    keepingPlace(newest, draw);
  }
  isFirstShowing = false;
}

function show(message) {
  const signature = JSON.stringify(message);
  const before = shown.get(message.id);
  if (before?.signature === signature) return;
  const node = messageElement(message);
  if (before) replace(before.node, node);
  else containerFor(message).append(node);
  shown.set(message.id, { node, signature });
}

// The focus goes to the message, not to a new button: a second Enter must not undo the first.
function replace(old, node) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const quotes = node.querySelectorAll(".expandable");
  old.querySelectorAll(".expandable").forEach((quote, index) => {
    quotes[index]?.classList.toggle("open", quote.classList.contains("open"));
  });
  old.replaceWith(node);
  if (!focused) return;
  const same = [...node.querySelectorAll("button")].find((key) => key.textContent === focused.textContent);
  (same ?? node).focus({ preventScroll: true });
}

function containerFor({ album, file }) {
  const list = byId("messages");
  if (!album || file.kind !== "photo") return list;
  if (list.lastChild?.dataset.album !== album) {
    list.append(element("div", { className: "album" }));
    list.lastChild.dataset.album = album;
  }
  return list.lastChild;
}

function removeMissing(messages) {
  const present = new Set(messages.map(({ id }) => id));
  for (const [id, { node }] of shown) {
    if (present.has(id)) continue;
    const hadFocus = node.contains(document.activeElement);
    node.remove();
    shown.delete(id);
    if (hadFocus) [...shown.values()].at(-1)?.node.focus({ preventScroll: true });
  }
}

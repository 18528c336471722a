import { dropReplyUnlessAmong, replyTo } from "./composer.js";
import { byId, element } from "./dom.js";
import { messageElement } from "./message.js";

const shown = new Map();

// Only a message that changed is rebuilt, so that open quotes, focus and pictures stay as they are.
export function showMessages(messages) {
  const newest = messages.filter(({ id }) => !shown.has(id));
  removeMissing(messages);
  dropReplyUnlessAmong(messages);
  messages.forEach(show);
  const lastTurn = newest.findLast((message) => message.force_reply || message.own);
  if (lastTurn?.force_reply) replyTo(lastTurn);
  if (lastTurn) byId("chat").scrollTop = 0;
}

function show(message) {
  const signature = JSON.stringify(message);
  const before = shown.get(message.id);
  if (before?.signature === signature) return;
  const node = messageElement(message);
  if (before) before.node.replaceWith(node);
  else containerFor(message).append(node);
  shown.set(message.id, { node, signature });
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
    node.remove();
    shown.delete(id);
  }
}

// Where the chat is scrolled to, and which messages the owner has not yet seen.
// While a button is in view, the chat scrolls only for what the owner has just typed or asked for.
import { byId, element } from "./dom.js";

const NEAR_PX = 24;
const GAP_PX = 8;
const chat = byId("chat");
const content = byId("content");
const list = byId("messages");
const divider = element("div", { id: "unread" }, "Unread messages");
const unread = new Set();
let awaitsReply = false;

const nodeOf = (id) => chat.querySelector(`.message[data-id="${id}"]`);
const box = (node) => node.getBoundingClientRect();
const isChatShown = () => getComputedStyle(chat).visibility === "visible" && !document.hidden;
const distanceToEnd = () => box(list).bottom - box(chat).bottom;
const distanceToTopOf = (node) => box(node).top - box(chat).top - GAP_PX;
const isEndInView = () => !list.lastChild || box(list.lastChild).bottom < box(chat).bottom + NEAR_PX;

function keysInView() {
  const view = box(chat);
  return [...list.querySelectorAll(".keys")].filter((row) => box(row).bottom > view.top && box(row).top < view.bottom);
}

// The chat is made long enough to stay there, whatever shrinks afterwards.
function scrollBy(distance) {
  const top = chat.scrollTop + distance;
  content.style.minHeight = `calc(100% + ${Math.max(top, 0)}px)`;
  if (top < 0) content.style.paddingTop = `${parseFloat(getComputedStyle(content).paddingTop) - top}px`;
  chat.scrollTop = top;
}

export function showEnd() {
  scrollBy(Math.max(distanceToEnd(), 0));
  noteSeen();
}

// As much as fits, from this message on. The top of a picture gives way to the buttons under it.
function showFrom(node) {
  const spare = (node.querySelector("img")?.height ?? 0) / 2;
  scrollBy(Math.max(Math.min(distanceToEnd(), distanceToTopOf(node) + spare), 0));
}

// A card that was asked for comes on an empty screen, and so takes no other button's place.
export function clearScreen() {
  if (list.lastChild) scrollBy(box(list.lastChild).bottom - box(chat).top);
  unread.clear();
  noteSeen();
}

export function showCard(packetId) {
  const cards = [...list.querySelectorAll(".message:has(.keys)")];
  const card = cards.findLast((node) => node.textContent.includes(packetId)) ?? list.lastChild;
  scrollBy(distanceToTopOf(card));
}

// `draw` changes the chat, and adds the messages in `newest`.
export function keepingPlace(newest, draw) {
  const rows = keysInView().map((node) => ({ node, top: box(node).top }));
  const mayFollow = !rows.length && isEndInView();
  const fromBot = newest.filter(({ own }) => !own);
  scrollBy(0);
  draw();

  if (fromBot.length < newest.length) {
    awaitsReply = true;
    showEnd();
  } else {
    if (!mayFollow && !awaitsReply) markFirstUnread(fromBot);
    const kept = rows.findLast(({ node }) => node.isConnected);
    if (kept) scrollBy(box(kept.node).top - kept.top);
  }
  if (fromBot.length && (awaitsReply || mayFollow)) {
    showFrom(nodeOf(fromBot[0].id));
    awaitsReply = false;
  }
  // A prompt is shown above the text box.
  for (const message of fromBot) {
    if (!message.force_reply) unread.add(message.id);
  }
  noteSeen();
}

function markFirstUnread([first]) {
  if (!first || first.force_reply || unread.size) return;
  const node = nodeOf(first.id);
  if (!isSeen(node)) (node.closest(".album") ?? node).before(divider);
}

function isSeen(node) {
  const isAtTop = distanceToTopOf(node) < NEAR_PX;
  return isChatShown() && (isAtTop || box(node).bottom <= box(chat).bottom);
}

export function noteSeen() {
  for (const id of unread) {
    if (!nodeOf(id) || isSeen(nodeOf(id))) unread.delete(id);
  }
  for (const count of document.querySelectorAll(".count")) {
    Object.assign(count, { textContent: unread.size, hidden: !unread.size });
  }
  byId("jump").hidden = !unread.size && distanceToEnd() < chat.clientHeight / 2;
}

byId("jump").onclick = () => {
  const node = nodeOf([...unread][0]);
  if (node) showFrom(node);
  else showEnd();
  noteSeen();
  (node ?? chat.querySelector("#messages > .message:last-child"))?.focus({ preventScroll: true });
};
chat.onscroll = noteSeen;
chat.addEventListener("pointerdown", () => (awaitsReply = false));
document.addEventListener("visibilitychange", noteSeen);
new ResizeObserver(noteSeen).observe(chat);

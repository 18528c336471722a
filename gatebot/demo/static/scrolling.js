// Where the chat is scrolled to, and which messages the owner has not yet seen.
import { byId, element } from "./dom.js";

const NEAR_PX = 24;
const chat = byId("chat");
const divider = element("div", { id: "unread" }, "Unread messages");
const unread = new Set();
let isFollowing = true;
let hasActed = true;
let lastTop = 0;

const nodeOf = (id) => chat.querySelector(`.message[data-id="${id}"]`);
const distanceToEnd = () => chat.scrollHeight - chat.scrollTop - chat.clientHeight;
const isChatShown = () => getComputedStyle(chat).visibility === "visible" && !document.hidden;

// So that the first card does not push the welcome out of view.
export function holdAtTop() {
  isFollowing = false;
}

export function follow() {
  isFollowing = true;
  keepPlace();
}

// The line marks the first message that came out of view since the owner last did something.
export function markUnread(messages) {
  const ids = messages.filter(({ own }) => !own).map(({ id }) => id);
  if (isFollowing) chat.scrollTop = chat.scrollHeight;
  if (ids.length && hasActed && !unread.size && !startsInView(nodeOf(ids[0]))) {
    const first = nodeOf(ids[0]);
    (first.closest(".album") ?? first).before(divider);
    hasActed = false;
  }
  ids.forEach((id) => unread.add(id));
  keepPlace();
}

function startsInView(node) {
  const [view, { top }] = [chat.getBoundingClientRect(), node.getBoundingClientRect()];
  return isChatShown() && top > view.top - NEAR_PX && top < view.bottom - NEAR_PX;
}

export function noteSeen() {
  if (isChatShown() && distanceToEnd() < NEAR_PX) unread.clear();
  for (const id of unread) {
    if (!nodeOf(id) || startsInView(nodeOf(id))) unread.delete(id);
  }
  for (const count of document.querySelectorAll(".count")) {
    Object.assign(count, { textContent: unread.size, hidden: !unread.size });
  }
  byId("jump").hidden = !unread.size && distanceToEnd() < 2 * NEAR_PX;
}

function keepPlace() {
  if (isFollowing) chat.scrollTop = chat.scrollHeight;
  noteSeen();
}

function noteAction(event) {
  hasActed = true;
  const isNearEnd = distanceToEnd() < chat.clientHeight / 4;
  if (distanceToEnd() < NEAR_PX || (isNearEnd && event.target.closest(".keys"))) isFollowing = true;
}

chat.onscroll = () => {
  if (distanceToEnd() < NEAR_PX) isFollowing = true;
  else if (chat.scrollTop < lastTop) isFollowing = false;
  lastTop = chat.scrollTop;
  noteSeen();
};
byId("jump").onclick = () => {
  const node = nodeOf([...unread][0]);
  if (node) node.scrollIntoView({ block: "start" });
  else follow();
  (node ?? chat.querySelector("#messages > .message:last-child"))?.focus({ preventScroll: true });
};
document.addEventListener("click", noteAction, true);
document.addEventListener("keydown", noteAction, true);
document.addEventListener("visibilitychange", noteSeen);
const resizes = new ResizeObserver(keepPlace);
resizes.observe(chat);
resizes.observe(byId("content"));

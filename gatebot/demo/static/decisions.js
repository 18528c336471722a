import { byId, element } from "./dom.js";
import { plainLine } from "./plain.js";

const STRING = /("(?:[^"\\]|\\.)*":?)/;
const panel = byId("decisions");
let shownText = "";

export function showDecisions(text) {
  if (text === shownText) return;
  shownText = text;
  const entries = parse(text);
  // A visitor may edit the file. It is then shown as it is, until the bot has put it right.
  panel.replaceChildren(...(entries ? entries.map(entryElement) : [code(text)]));
  showNewest();
}

function parse(text) {
  try {
    const entries = JSON.parse(text || "[]");
    return entries.every((entry) => entry.decision) ? entries : null;
  } catch {
    return null;
  }
}

function entryElement(entry) {
  return element("article", {}, element("h3", {}, plainLine(entry)), code(JSON.stringify(entry, null, 2)));
}

function showNewest() {
  panel.scrollTop = panel.querySelector("article:last-child")?.offsetTop ?? panel.scrollHeight;
}

function code(text) {
  return element("pre", {}, ...text.split(STRING).map(coloured));
}

// split() leaves what the pattern matched at the odd positions.
function coloured(piece, position) {
  if (position % 2 === 0) return piece;
  return element("span", { className: piece.endsWith(":") ? "key" : "string" }, piece);
}

// The panel cannot scroll while a narrow window hides it.
new ResizeObserver(showNewest).observe(panel);

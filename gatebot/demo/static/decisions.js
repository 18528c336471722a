import { byId, element } from "./dom.js";

const STRING = /("(?:[^"\\]|\\.)*":?)/;
const panel = byId("decisions");

export function showDecisions(text) {
  if (panel.textContent === text) return;
  // Left empty, the panel says what it is for.
  if (text.replace(/\s/g, "") === "[]") return panel.replaceChildren();
  panel.replaceChildren(...text.split(STRING).map(coloured));
  showNewest();
}

function showNewest() {
  panel.scrollTop = panel.scrollHeight;
}

// split() leaves what the pattern matched at the odd positions.
function coloured(piece, position) {
  if (position % 2 === 0) return piece;
  return element("span", { className: piece.endsWith(":") ? "key" : "string" }, piece);
}

// The panel cannot scroll while a narrow window hides it.
new ResizeObserver(showNewest).observe(panel);

import { send } from "./composer.js";
import { element } from "./dom.js";
import { formatTime } from "./times.js";

const TAGS = {
  bold: "b",
  italic: "i",
  underline: "u",
  strikethrough: "s",
  code: "code",
  pre: "pre",
  blockquote: "blockquote",
};
const BLOCKS = ["pre", "blockquote", "expandable_blockquote"];
const LINES_WHEN_FOLDED = 3;
const CHARACTERS_WHEN_FOLDED = 110;

// Entities come outermost first, and count UTF-16 units just as JavaScript strings do.
export function richText(text, entities) {
  const waiting = [...entities];

  function nodesBetween(position, end) {
    const nodes = [];
    while (waiting.length && waiting[0].offset < end) {
      const entity = waiting.shift();
      const stop = Math.min(entity.offset + entity.length, end);
      nodes.push(text.slice(position, entity.offset));
      nodes.push(wrap(entity, text.slice(entity.offset, stop), nodesBetween(entity.offset, stop)));
      // A block ends its own line, so the newline after it would show as an empty one.
      position = BLOCKS.includes(entity.type) && text[stop] === "\n" ? stop + 1 : stop;
    }
    return [...nodes, text.slice(position, end)];
  }

  return nodesBetween(0, text.length);
}

export function link(url, ...children) {
  const properties = /^https?:\/\//.test(url) ? { href: url, target: "_blank", rel: "noreferrer" } : {};
  return element("a", properties, ...children);
}

function wrap(entity, text, children) {
  switch (entity.type) {
    case "text_link":
      return link(entity.url, ...children);
    case "url":
      return link(text, ...children);
    case "bot_command":
      return element("a", { href: "#", className: "command", onclick: sendsCommand(text) }, ...children);
    case "date_time":
      return time(entity, children);
    case "spoiler":
      return element("span", { className: "spoiler", onclick: toggleOpen }, ...children);
    case "expandable_blockquote":
      return expandable(text, children);
    default:
      return element(TAGS[entity.type] ?? "span", {}, ...children);
  }
}

function sendsCommand(command) {
  return (event) => {
    event.preventDefault();
    event.stopPropagation();
    send(command);
  };
}

function time({ unix_time: unix, date_time_format: format }, children) {
  const shown = format ? [formatTime(unix, format)] : children;
  return element("time", { title: formatTime(unix, "wDt") }, ...shown);
}

function expandable(text, children) {
  if (text.split("\n").length <= LINES_WHEN_FOLDED && text.length <= CHARACTERS_WHEN_FOLDED) {
    return element("blockquote", {}, ...children);
  }
  const onkeydown = (event) => event.key === "Enter" && event.target === event.currentTarget && toggleOpen(event);
  const properties = { className: "expandable", tabIndex: 0, onclick: toggleOpen, onkeydown };
  return element("blockquote", properties, element("div", {}, ...children));
}

function toggleOpen(event) {
  event.currentTarget.classList.toggle("open");
}

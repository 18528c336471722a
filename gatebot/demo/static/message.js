import { post } from "./api.js";
import { replyTo } from "./composer.js";
import { element } from "./dom.js";
import { link, richText } from "./entities.js";
import { showAlert, toast } from "./notices.js";
import { formatTime } from "./times.js";

const FILE_MARKS = { video: "▶", voice: "♪" };

export function messageElement(message) {
  const bubble = element(
    "div",
    { className: "bubble" },
    message.reply_to && quoted(message.reply_to, message.quote),
    message.file && attachment(message),
    message.text && element("div", { className: "text" }, ...richText(message.text, message.entities)),
    meta(message),
  );
  const rows = message.buttons.map((row) => keyRow(message, row));
  const node = element("article", { className: "message", tabIndex: -1 }, bubble, ...rows);
  node.dataset.id = message.id;
  node.dataset.from = message.own ? "owner" : "bot";
  node.dataset.kind = message.file?.kind ?? "text";
  return node;
}

function quoted({ id, author, excerpt }, passage) {
  const onclick = () =>
    document.querySelector(`.message[data-id="${id}"]`)?.scrollIntoView({ behavior: "smooth", block: "center" });
  return element("div", { className: "quoted", onclick }, element("b", {}, author), element("span", {}, passage || excerpt));
}

function meta(message) {
  const onclick = (event) => {
    event.preventDefault();
    replyTo(message);
  };
  const reply = element("a", { className: "reply", href: "#", onclick }, "Reply");
  return element("div", { className: "meta" }, reply, formatTime(message.date, "t"));
}

function attachment({ id, file }) {
  const address = `files/${id}`;
  if (file.kind === "photo") return element("img", { src: address, alt: file.name });
  const details = element("span", {}, element("b", {}, file.name), element("small", {}, fileSize(file.size)));
  const mark = element("span", { className: "mark", ariaHidden: true }, FILE_MARKS[file.kind] ?? "↓");
  return element("a", { className: "file", href: address, download: file.name }, mark, details);
}

function fileSize(bytes) {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function keyRow(message, buttons) {
  const keys = buttons.map((button) => {
    const onclick = (event) => press(message, button, event.currentTarget).catch((error) => toast(error.message));
    return element("button", { className: button.style ?? "", onclick }, button.text);
  });
  return element("div", { className: "keys" }, ...keys);
}

async function press(message, button, key) {
  if (button.url) return link(button.url).click();
  if (button.copy_text) return navigator.clipboard.writeText(button.copy_text).then(() => toast("Copied"));
  key.ariaBusy = true;
  const tap = await post("tap", { message: message.id, data: button.data }).finally(() => (key.ariaBusy = false));
  if (!tap.answered) toast("The bot has not answered.");
  else if (tap.answer) (tap.alert ? showAlert : toast)(tap.answer);
}

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
const PARTS = {
  w: { weekday: "short" },
  d: { day: "numeric", month: "short" },
  D: { day: "numeric", month: "long", year: "numeric" },
  t: { hour: "numeric", minute: "2-digit" },
  T: { hour: "numeric", minute: "2-digit", second: "2-digit" },
};

export function formatTime(unix, format) {
  if (format.toLowerCase() === "r") return relative(unix - Date.now() / 1000);
  const options = Object.assign({}, ...[...format].map((letter) => PARTS[letter] ?? PARTS.w));
  return new Date(unix * 1000).toLocaleString(undefined, options);
}

function relative(seconds) {
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS.at(-1);
  return new Intl.RelativeTimeFormat().format(Math.round(seconds / size), unit);
}

// @ts-check

// How times, places and sizes are spelt. Times are in UTC, so that a page reads the same everywhere.

const MILLISECOND = 1000;
const SECOND = 1000 * MILLISECOND;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** @param {number} time @returns {string[]} the date, and the time to the microsecond */
function dateAndClock(time) {
  const milliseconds = Math.floor(time / MILLISECOND);
  const [date, clock] = new Date(milliseconds).toISOString().slice(0, -1).split("T");
  return [date, clock + String(Math.floor(time - milliseconds * MILLISECOND)).padStart(3, "0")];
}

/** Has as many digits as tell times apart that differ by the step. @param {number} time @param {number} step */
function clockTime(time, step) {
  const pattern = step < MILLISECOND ? "00:00:00.000000" : step < SECOND ? "00:00:00.000" : step < MINUTE ? "00:00:00" : "00:00";
  return dateAndClock(time)[1].slice(0, pattern.length);
}

/** @param {number} time */
const dateOf = (time) => dateAndClock(time)[0];

/** @param {number} from @param {number} to */
function period(from, to) {
  const step = [MINUTE, SECOND, MILLISECOND].find((unit) => from % unit === 0 && to % unit === 0) ?? 1;
  const endDate = dateOf(from) === dateOf(to) ? "" : `${dateOf(to)} `;
  return `${dateOf(from)} ${clockTime(from, step)} to ${endDate}${clockTime(to, step)}`;
}

/** @param {Ref} host @param {number | undefined} port */
function endpoint(host, port) {
  if (!port) return text(host);
  return text(host).includes(":") ? `[${text(host)}]:${port}` : `${text(host)}:${port}`;
}

/** @param {Entry} entry */
const route = (entry) => `${endpoint(entry.from, entry.fromPort)} → ${endpoint(entry.to, entry.toPort)}`;

/** @param {number} bytes */
function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** @param {Rule} rule */
const ruleName = (rule) => text(rule.message) || `sid ${rule.sid}`;
/** @param {Carried} file */
const fileName = (file) => text(file.name) || "(no name)";

/** Infinity is that of a file whose flow has no alert. @param {number} priority */
const toneOf = (priority) => (priority === Infinity ? "files" : `priority${Math.min(Math.max(priority, 1), 3)}`);

/** Sets off text that came from the wire. It is never a link. @param {...(Node | string)} parts */
const fromTraffic = (...parts) => element("span", "traffic", ...parts);

// @ts-check

// The rows of the lists.

/** @param {...(Node | string)} parts */
const line = (...parts) => element("div", "line", ...parts);

/** @param {Group} group */
function ruleRow({ rule, count }) {
  const message = element("span", "message", ruleName(rule), " ", element("span", "faint", `sid ${rule.sid}`));
  const row = element("div", toneOf(rule.priority), line(message, element("b", "number", number(count), rule.listed < rule.count ? "+" : "")));
  row.title = `${ruleName(rule)}\nsid ${rule.sid}, priority ${rule.priority}, fired ${plural(rule.count, "time")}`;
  return row;
}

/** @param {Group} group */
function hostRow({ key, priority, count, rules }) {
  const parts = [element("code", "wide", key), element("span", "faint", plural(rules.size, "rule")), element("b", "number", number(count))];
  const row = element("div", toneOf(priority), line(...parts));
  row.title = key;
  return row;
}

/** Has the date only where the capture has several. @param {number} time */
function shortTime(time) {
  const { first, last } = model.activity;
  return dateOf(first) === dateOf(last) ? clockTime(time, MILLISECOND) : `${dateOf(time)} ${clockTime(time, SECOND)}`;
}

/** @param {Carried} file */
function fileTags(file) {
  const alerts = flowOf(file).alerts?.length;
  return [
    ...(file.isPartial ? [element("span", "tag doubt", "partial")] : []),
    ...(alerts ? [element("span", "tag", plural(alerts, "alert"))] : []),
    element("span", "faint", size(file.size)),
  ];
}

/** @param {Entry} entry */
function entryRow(entry) {
  const title = isAlert(entry)
    ? [element("span", "wide title", ruleName(ruleOf(entry)))]
    : [element("span", "wide title traffic", fileName(entry)), ...fileTags(entry)];
  const detail = isAlert(entry) && !entry.subject ? entry.excerpt.map(text).join("") : text(entry.subject);
  return element(
    "div",
    toneOf(priorityOf(entry)),
    line(...title),
    line(element("span", "wide faint", route(entry), " · ", text(entry.app || entry.protocol))),
    line(element("span", "wide faint", fromTraffic(detail)), element("span", "faint", shortTime(entry.time))),
  );
}

// Tables, and the panels in which scorers show their evidence.

const MARKS = { good: ["pass", "✓"], bad: ["fail", "✕"] };

function rateCell({ text, note, meter }) {
  const style = meter && `--rate:${meter[0]};--low:${meter[1]};--high:${meter[2]}`;
  return h("span.rate", h("b", text), " ", h("small", note), meter && h("span.meter", { style }));
}

/** A cell is text, nodes or a rate. `marks` says which lines are good or bad. */
function table({ head, rows, marks = [] }) {
  const content = (cell) => (isMapping(cell) ? rateCell(cell) : words("div.cell", cell));
  const line = ([first, ...rest], index) => {
    const mark = MARKS[marks[index]];
    return h(
      "tr",
      h("th", { scope: "row" }, h("div.marked", mark && pill(...mark), content(first))),
      rest.map((cell, i) => h("td", { "data-label": head[i + 1] }, content(cell))),
    );
  };
  const names = head.map((name) => h("th", name));
  const parts = [h("thead", h("tr", names)), h("tbody", rows.map(line))];
  return h("div.card.scroll", h(head.length > 3 ? "table.wide" : "table", parts));
}

function figures(named) {
  const figure = ([name, value]) => h("div", words("dt", name), h("dd", value));
  return h("dl.figures", Object.entries(named).map(figure));
}

function diffTable(panel) {
  const marked = (cells, index) =>
    panel.marks[index] === "bad" ? [...cells.slice(0, -2), ...wordDiff(...cells.slice(-2))] : cells;
  return h("div.differences", table({ ...panel, rows: panel.rows.map(marked) }));
}

function matrix({ head, rows }) {
  const largest = Math.max(...rows.flatMap((cells) => cells.slice(1)));
  const cell = (number, right) => {
    const style = `--share:${number && 0.25 + (0.75 * number) / largest}`;
    return h(right ? "td.pass" : "td.fail", { style }, number || "");
  };
  const line = ([label, ...counts], i) =>
    h(
      "tr",
      h("th", { scope: "row", dir: "auto" }, label),
      counts.map((number, j) => cell(Number(number), i === j)),
    );
  const labels = head.map((label) => h("th", words("span", label)));
  const selector = head.some((label) => label.length > 4) ? "table.matrix.wordy" : "table.matrix";
  return h(
    "div.card.padded.scroll",
    h(selector, h("thead", h("tr", labels)), h("tbody", rows.map(line))),
  );
}

function scorerPanel(panel, subtitle) {
  const draw = { table, matrix, diff: diffTable }[panel.layout];
  return h(
    `section.panel.is-${panel.layout}`,
    h("h3", spaced(words("bdi", panel.title), h("small", subtitle))),
    panel.note && hint(panel.note),
    panel.rows.length > 0 && draw(panel),
  );
}

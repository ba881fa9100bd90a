// The run, as Python wrote it into the page.

function readJson(id) {
  const text = document.getElementById(id).textContent;
  if (!JSON.rawJSON || !/[:,[]-?\d{16}/.test(text)) return JSON.parse(text);
  // A number this long would be rounded, so it keeps its digits.
  const isTooLong = (value) => typeof value === "number" && Math.abs(value) >= 2 ** 53;
  return JSON.parse(text, (_, value, { source }) =>
    isTooLong(value) ? JSON.rawJSON(source) : value,
  );
}

/** To save room, a row is a list: the number of its set of field names, and then its values. */
function unpacked(values) {
  const row = {};
  DATA.shapes[values[0]].forEach((name, i) => (row[name] = values[i + 1]));
  return row;
}

const DATA = readJson("views");
const ROWS = readJson("rows").map(unpacked);
const SUITES = DATA.suites;

const rowsById = Map.groupBy(ROWS, (row) => `${row.suite} ${row.id}`);
const repeatsOf = (suite, id) => rowsById.get(`${suite} ${id}`) ?? [];
const findRow = (suite, id, repeat = 0) =>
  repeatsOf(suite, id).find((row) => (row.repeat ?? 0) === Number(repeat));

const isFailure = (row) => row.outcome === "miss" || row.outcome === "error";
const causesOf = (row) => row.causes ?? [row.reason ?? "no reason given"];

const contains = (text, query = "") => text.includes(query.trim().toLowerCase());
const searchable = (...values) => values.map(brief).join("\n").toLowerCase();

function matches(row, query) {
  if (!query) return true;
  const { id, reason, reasons, detail, traceback, tags, input, expected, output } = row;
  row.text ??= searchable(id, reason, reasons, detail, traceback, tags, input, expected, output);
  return contains(row.text, query);
}
